/*
 * interpreter.h - recognises the module that holds CPython, by the symbols that it exports.
 *
 * Signals: every call may run in a handler.
 */
#pragma once

#include "stacks/python/layout.h"
#include "stacks/unwind/walk.h"

struct hc_interpreter {
    uint32_t module;  /* its stamp, or HC_NO_MODULE for none */
    uint32_t unknown; /* see unknown.h; 0 if it can be read, and only then is the rest set */
    int minor_version;
    uintptr_t function; /* addresses in its process: _PyEval_EvalFrameDefault, */
    uintptr_t runtime;  /* _PyRuntime */
    uintptr_t code_type;
    struct hc_range data; /* the segment that holds the runtime, and from 3.11 the first state */
    uint16_t offsets[HC_PY_FIELDS];
};

/* Returns false, and changes nothing, if the module holds no Python. */
bool hc_interpreter_in_module(const struct hc_mapped_module *module,
                              struct hc_interpreter *interpreter);

/*
 * Whether a stack may be running Python, and if so which. `interpreter` holds an earlier answer for
 * the same memory, or zeros. A module is examined when a stack first has it, however late it came.
 */
bool hc_interpreter_of_stack(struct hc_memory *memory, const struct hc_raw_stack *stack,
                             struct hc_interpreter *interpreter);
