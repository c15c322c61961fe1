/* pairs.h - finds each function of one run in another, which may be of another build. */
#pragma once

#include "model/profile/tally.h"

enum hc_side { HC_OLD, HC_NEW, HC_SIDES };

struct hc_pair {
    const struct hc_object *objects[HC_SIDES]; /* NULL in a run that has it on no stack */
    struct hc_weight self[HC_SIDES];
    struct hc_tally
        tallies[HC_SIDES]; /* in a pool, whose parts call each other, no callee counts */
    bool pooled; /* all of a module's unnamed code, since its addresses differ between the runs */
};

/* A new array of the functions that have time of their own in either run. */
GArray *hc_pairs_of(const struct hc_profile *const profiles[HC_SIDES]);
