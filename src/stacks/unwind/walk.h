/*
 * walk.h - walks a thread's stack in any memory, by rules that are learned once and then cached.
 *
 * Signals: a walk of own_memory.h may run in a handler, on many threads at once. It may set errno.
 * Trust:   unwind data can be wrong, so every read is checked, and a bad one only cuts the stack.
 */
#pragma once

#include "base/frame.h"
#include "stacks/unwind/memory.h"

#include <stdbool.h>
#include <ucontext.h>

struct hc_raw_stack {
    int depth;
    enum hc_stack_end end;
    struct hc_frame innermost_first[HC_MOST_FRAMES];
    uintptr_t stack_pointers[HC_MOST_FRAMES]; /* a frame's variables lie from its own to the next */
};

/* Gives at least one frame. `is_frameless`: the running code is known to keep no frame pointer. */
void hc_walk(struct hc_memory *memory, const ucontext_t *context, struct hc_stack_bounds bounds,
             bool is_frameless, struct hc_raw_stack *stack);
