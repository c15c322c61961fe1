/*
 * learn.h - has libunwind work out the rule for one instruction.
 *
 * libunwind's own walk is not safe in a handler: it takes the loader's lock, allocates, and uses a
 * pipe. So it is shown a made-up thread instead, whose registers hold tags. It steps once, and the
 * tags that it adds to and loads from spell out the rule. It reads only the module's unwind data.
 *
 * Signals: hc_learn_rule() may run in a handler, on many threads at once.
 */
#pragma once

#include "unwind/module.h"
#include "unwind/rule.h"

/* Needs hc_libunwind. Until it has succeeded, every rule is HC_RULE_UNKNOWN. */
bool hc_learner_init(void);

/* Returns false if libunwind was busy, and the rule is worth asking for again. */
bool hc_learn_rule(const struct hc_module *module, uintptr_t address, struct hc_rule *rule);
