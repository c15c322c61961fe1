/*
 * go_rules.h - the rules for walking Go's frames, from its own table.
 *
 * Signals: hc_go_rule() may run in a handler.
 */
#pragma once

#include "stacks/unwind/module.h"
#include "stacks/unwind/rule.h"

/* For a module of this process. It searches the module's data, and leaves `table` alone in vain. */
bool hc_go_table_of_loaded(const struct hc_mapped_module *module, struct hc_go_table *table);

/* For an address of the file. False, with `rule` as it was, unless the code is Go's. */
bool hc_go_rule(const struct hc_go_table *table, uint64_t address, struct hc_rule *rule);
