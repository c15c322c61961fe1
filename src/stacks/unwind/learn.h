/*
 * learn.h - has libunwind work out the rule for one instruction, or failing that, infer.h.
 *
 * libunwind's own walk is not safe in a handler: it takes the loader's lock, allocates, and uses a
 * pipe. So it steps once through a made-up thread instead (made_up_thread.h), and the tags that
 * it leaves in the caller's registers spell out the rule.
 *
 * Signals: every call may run in a handler, on many threads at once.
 */
#pragma once

#include "stacks/unwind/module.h"
#include "stacks/unwind/rule.h"

/*
 * Sets the mapped libunwind up, unless that has been tried, and returns whether it works. If not,
 * every rule is HC_RULE_UNKNOWN. The first rule calls this, so a process that ends unsampled is
 * spared its page faults; call it before a second thread starts, whose rules could not wait for it.
 */
bool hc_learner_prepare(void);

/* 0, or why the set-up has failed: an errno value, for failure.h to put into words. */
int hc_learner_failure(void);

/* Returns false if libunwind was busy, and the rule is worth asking for again. */
bool hc_learn_rule(const struct hc_mapped_module *module, struct hc_question question,
                   struct hc_rule *rule);
