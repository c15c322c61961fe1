/* guess.h - steps out of code that has no unwind data: stubs, generated code, the kernel's own. */
#pragma once

#include "stacks/unwind/walker.h"

/* Whether the instruction before it is a call. */
bool hc_follows_call(struct walk *walk, uintptr_t return_address);

enum hc_guess { HC_GUESS_FAILED, HC_GUESS_BY_LAST_CALL, HC_GUESS_BY_FRAME_POINTER };

/* `link_is_live` says that the link register is known to point outside the running function. */
enum hc_guess hc_guess_caller(struct walk *walk, uintptr_t address, const struct hc_rule *rule,
                              bool link_is_live);

/*
 * With a link register, a function may keep its frame record anywhere in its frame, so a guess
 * gives only the least that the caller's stack pointer can be. This mends it, given the caller's
 * rule.
 */
void hc_guess_stack_pointer(struct walk *walk, const struct hc_rule *rule);

/* If signal handlers return to `address`, goes on from the context that the signal interrupted. */
bool hc_guess_signal_frame(struct walk *walk, uintptr_t address, bool after_guess);
