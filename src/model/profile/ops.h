/* ops.h - the ops that hold a profile in a jitlog; docs/log-format.md describes each. */
#pragma once

#include "model/profile/catalog.h"

enum { HC_LOG_FORMAT = 1 };

#define HC_DRIVER_PREFIX "hotcharge."

enum hc_op {
    HC_OP_LABEL,
    HC_OP_FINISH,
    HC_OP_GUARD,
    HC_OP_CALL,
    HC_OP_META,
    HC_OP_OBJECT,
    HC_OP_COMPILE,
    HC_OP_CODE,
    HC_OP_TRIGGER,
    HC_OP_END,
    HC_OP_FLUSH,
    HC_OP_NODE,
    HC_OP_PROCESS,
    HC_OP_THREAD,
    HC_OP_SAMPLES,
    HC_OP_SNAPSHOT,
    HC_OP_CHARGE,
    HC_OP_MODULE,
    HC_OP_SITE,
    HC_OP_FINGERPRINT,
    HC_OP_THREAD_NAME,
    HC_OP_FREED,
    HC_OP_CPU,
    HC_OP_LOST,
    HC_OP_NOTE,
    HC_OP_NODE_OBJECT,
    HC_OP_FORGET,
    HC_OP_WAITS,
    HC_OP_PROCESS_TIME,
    HC_OPS,
};

extern const char *const hc_op_names[HC_OPS];

/* The first argument of hc_forget(). */
extern const char *const hc_entry_kind_names[HC_FINGERPRINTS];

/* The values of a node's `cut`. */
extern const char *const hc_stack_end_names[HC_STACK_ENDS];

/* The descr numbers of a trace, clear of every trace id. */
static inline uint64_t hc_guard_descr(uint64_t trace)
{
    return (UINT64_C(1) << 40) + 2 * trace;
}

static inline uint64_t hc_entry_descr(uint64_t trace)
{
    return hc_guard_descr(trace) + 1;
}
