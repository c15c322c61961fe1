/* ops.c - the names by which a log knows its ops. */
#include "model/profile/ops.h"

const char *const hc_op_names[HC_OPS] = {
    [HC_OP_LABEL] = "label",
    [HC_OP_FINISH] = "finish",
    [HC_OP_GUARD] = "guard_below_watermark",
    [HC_OP_CALL] = "call_assembler_n",
    [HC_OP_META] = "hc_meta",
    [HC_OP_OBJECT] = "hc_object",
    [HC_OP_COMPILE] = "hc_compile",
    [HC_OP_CODE] = "hc_code",
    [HC_OP_TRIGGER] = "hc_trigger",
    [HC_OP_END] = "hc_end",
    [HC_OP_FLUSH] = "hc_tick",
    [HC_OP_NODE] = "hc_node",
    [HC_OP_PROCESS] = "hc_process",
    [HC_OP_THREAD] = "hc_thread",
    [HC_OP_SAMPLES] = "hc_samples",
    [HC_OP_SNAPSHOT] = "hc_snapshot",
    [HC_OP_CHARGE] = "hc_charge",
    [HC_OP_MODULE] = "hc_module",
    [HC_OP_SITE] = "hc_site",
    [HC_OP_FINGERPRINT] = "hc_fingerprint",
    [HC_OP_THREAD_NAME] = "hc_thread_name",
    [HC_OP_FREED] = "hc_freed",
    [HC_OP_CPU] = "hc_cpu",
    [HC_OP_LOST] = "hc_lost",
    [HC_OP_NOTE] = "hc_note",
    [HC_OP_NODE_OBJECT] = "hc_node_object",
    [HC_OP_FORGET] = "hc_forget",
    [HC_OP_WAITS] = "hc_waits",
    [HC_OP_PROCESS_TIME] = "hc_process_time",
};

const char *const hc_entry_kind_names[HC_FINGERPRINTS] = {"module",  "object", "site",   "node",
                                                          "process", "thread", "compile"};

const char *const hc_stack_end_names[HC_STACK_ENDS] = {
    [HC_STACK_WHOLE] = "",
    [HC_STACK_TOO_DEEP] = "too_deep",
    [HC_STACK_BROKEN] = "broken",
};
