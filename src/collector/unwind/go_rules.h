/* go_rules.h - the rules for walking Go's frames, from its own table. */
#pragma once

#include "collector/symbols/go_table.h"
#include "stacks/unwind/rule.h"

/* For an address of the file. False unless the code is Go's. The rule's `module` is left 0. */
bool hc_go_rule(const struct hc_go_table *table, uint64_t address, struct hc_rule *rule);
