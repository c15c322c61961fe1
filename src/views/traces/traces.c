#include "views/traces/traces.h"

const char *const hc_stage_names[HC_STAGES] = {"noopt", "opt", "asm"};

const char *const hc_trace_kind_names[HC_TRACE_KINDS] = {"loop",   "bridge",  "entry",
                                                         "object", "compile", "journal"};

void hc_traces_free(struct hc_traces *traces)
{
    if (!traces)
        return;
    for (guint i = 0; i < traces->ranked->len; i++) {
        struct hc_trace *trace = traces->ranked->pdata[i];

        for (int stage = 0; stage < HC_STAGES; stage++)
            g_clear_pointer(&trace->stages[stage].operations, g_array_unref);
    }
    g_ptr_array_unref(traces->ranked);
    g_ptr_array_unref(traces->branches);
    g_string_chunk_free(traces->texts);
    g_free(traces);
}

const struct hc_position *hc_trace_position(const struct hc_trace *trace)
{
    const struct hc_position *optimised = &trace->stages[HC_STAGE_OPT].start;

    return hc_position_is_known(optimised) ? optimised : &trace->stages[HC_STAGE_NOOPT].start;
}
