/*
 * sleeping_walk.h - walks the live stack of a sleeping thread, of whose registers the kernel tells
 * only two.
 *
 * Where a function keeps its frame in the frame pointer and no callee has saved that, it is worked
 * out from the function's instructions. If they leave any doubt, the stack is cut there.
 */
#pragma once

#include "collector/unwind/other_memory.h"

/* The result is of use only if the thread has slept throughout. One call at a time. */
void hc_walk_sleeping(struct hc_other_memory *memory, uintptr_t stack_pointer,
                      uintptr_t program_counter, struct hc_raw_stack *stack);
