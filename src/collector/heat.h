/* heat.h - one ledger over the samples of a whole process tree, for the report's shares. */
#pragma once

#include "core/ledger.h"
#include "profile/profile.h"

struct hc_heat {
    struct hc_ledger ledger;
    GPtrArray *accounts;     /* by object index; NULL for one that was never charged */
    GHashTable *provisional; /* such a node has its own account, which follows its name */
};

void hc_heat_init(struct hc_heat *heat);
void hc_heat_clear(struct hc_heat *heat);

/* Charges the stack whose innermost frame is `node`. Compiled code charges its origin. */
void hc_heat_charge(struct hc_heat *heat, const struct hc_node *node, uint64_t cpu_ns);

/* Gives each object its charge and share as of now. */
void hc_heat_publish(const struct hc_heat *heat, struct hc_profile *profile);
