/*
 * go_chain.h - carries a Go stack on beyond its copy, by the kernel's walk of the frame pointers.
 *
 * A sample's copy ends within a large frame. And Go moves to the thread's own stack to call C and
 * to read the clock, so that the goroutine's is not copied at all.
 */
#pragma once

#include "stacks/unwind/walk.h"

/* Return addresses, innermost first. Outside Go's code they mean little. */
struct hc_call_chain {
    const uint64_t *addresses;
    size_t count;
};

/* For the result of a walk. It changes nothing unless the chain makes the stack whole. */
void hc_extend_go_stack(struct hc_memory *memory, struct hc_call_chain chain,
                        struct hc_raw_stack *stack);
