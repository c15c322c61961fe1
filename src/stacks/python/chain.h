/*
 * chain.h - follows the frames of one thread state, and finds the native call that runs each.
 *
 * Each call of the interpreter links a *marker* into the chain: a cframe, or from 3.13 a shim
 * frame. It is a variable of that call, so its address tells which native frame that is.
 */
#pragma once

#include "stacks/python/code.h"

struct hc_python_stack {
    int depth;
    bool is_too_deep;
    struct hc_python_call innermost_first[HC_MOST_FRAMES];
};

bool hc_python_chain_is_empty(struct hc_python_reader *reader, uintptr_t state);

/* The innermost one, which lies on the stack of the state's thread if that is running Python. */
uintptr_t hc_python_chain_marker(struct hc_python_reader *reader, uintptr_t state);

/* Adds to `python`. Returns false if the chain is doubtful, and what was added is then of no use.
 */
bool hc_python_chain_read(struct hc_python_reader *reader, uintptr_t state,
                          const struct hc_raw_stack *native, struct hc_python_stack *python);
