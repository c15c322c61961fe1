/* policies.h - runs a rule set's searches, and decides which patterns to JIT-compile. */
#pragma once

#include "rules.h"

/* With neither a counter nor a trigger, nothing is compiled unless all is. */
struct policy {
    bool compiles_all;
    gint64 threshold; /* compile at this many searches; 0 for no counter */
    double cost_ms;   /* of a compile; 0 for no trigger */
};

struct results {
    guint64 matches;
    guint64 checksum; /* of where they were */
    guint compiled;
    size_t code_bytes;
    double compile_ms;
};

struct results policy_run(const struct policy *policy, struct rule_set *set);
