/*
 * infer.h - works a rule out from the instructions, for code that has no usable unwind data.
 *
 * Signals: every call may run in a handler, and may set errno.
 */
#pragma once

#include "stacks/unwind/module.h"
#include "stacks/unwind/rule.h"

/* Fills in all of `rule` but its module and range, which must be there already. */
void hc_infer_rule(const struct hc_mapped_module *module, struct hc_question question,
                   struct hc_rule *rule);

/*
 * Whether this return address was put there by whoever made the stack, as a fiber's first is: no
 * call comes before it, and the code after it never returns.
 */
bool hc_is_planted_return(const struct hc_mapped_module *module, uintptr_t return_address);
