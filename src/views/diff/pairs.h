/* pairs.h - finds each function of one run in another, which may be of another build. */
#pragma once

#include "model/profile/tally.h"

enum hc_side { HC_OLD, HC_NEW, HC_SIDES };

struct hc_pair {
    guint number;                              /* its place among the pairs */
    const struct hc_object *objects[HC_SIDES]; /* NULL in a run that has it on no stack */
    struct hc_weight self[HC_SIDES];
    struct hc_tally
        tallies[HC_SIDES]; /* in a pool, whose parts call each other, no callee counts */
    bool pooled; /* all of a module's unnamed code, since its addresses differ between the runs */
};

struct hc_pairing {
    GArray *pairs;            /* every function that is on a stack in either run */
    guint *numbers[HC_SIDES]; /* by the index of an object on a stack, its pair's number */
};

struct hc_pairing hc_pairing_of(const struct hc_profile *const profiles[HC_SIDES]);
void hc_pairing_clear(struct hc_pairing *pairing);
