/*
 * tight_stack.h - lets samples into a host's handler whose alternate stack has no room for them.
 *
 * The handler stays on the host's stack, while ours becomes the thread's alternate one. The kernel
 * undoes that as the handler returns.
 */
#pragma once

#include "target/sampler/thread.h"

bool hc_stack_holds_a_signal(const stack_t *stack);

/* Whether a clock signal might not fit on top of a handler. */
bool hc_stack_is_tight(const stack_t *stack);

/* For the start of a handler that was entered with our signal blocked. May set errno. */
void hc_let_samples_into_handler(struct hc_thread_state *thread);
