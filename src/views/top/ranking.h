/* ranking.h - the functions that top lists, in order, and the callers of one of them. */
#pragma once

#include "model/profile/tally.h"
#include "views/top/watch.h"

enum hc_sort_order { HC_BY_HEAT, HC_BY_SELF, HC_BY_TOTAL, HC_BY_FIRED, HC_BY_NAME, HC_ORDERS };
extern const char *const hc_order_names[HC_ORDERS];

struct hc_ranked {
    const struct hc_object *object; /* NULL for the caller of an outermost frame */
    const struct hc_track *track;
    double heat;
    guint64 self_ns;
    guint64 total_ns;
    guint64 native_ns; /* of a Python function */
    struct hc_waited waited;
};

/*
 * A new array of the functions whose name or module holds `filter`, whatever the case. It lasts
 * until the watch next changes.
 */
GArray *hc_rank_functions(const struct hc_watch *watch, enum hc_sort_order order,
                          const char *filter);

/* A new array, by falling `total_ns`: the callee's time under each. Recursion counts once. */
GArray *hc_rank_callers(const struct hc_watch *watch, const struct hc_object *callee);
