/*
 * totals.h - keeps the sum of a run that may never end within limits.
 *
 * Such a sum tells moments apart nowhere, and threads only in its waits. Within the limits below it
 * gives the same report as the whole log. Past one, the coldest part is folded, and a note says so.
 */
#pragma once

#include "model/profile/profile.h"

enum {
    HC_MOST_ENDED_FUNCTIONS = 500, /* or `top`, if that is more */
    HC_MOST_TOTALS_FRAMES = 100000,
    HC_MOST_TOTALS_COMPILES = 1000, /* of those that were declined or freed */
    HC_MOST_TOTALS_WAITS = 4000,    /* each of one stack and kind, and of a thread or of none */
    HC_MOST_WAITS_OF_ENDED_THREADS = 500, /* that still say whose they are */
    HC_MOST_TOTALS_NOTES = 200,
    HC_LATEST_TRIGGERS = 256, /* stay as they are; earlier ones become one for each function */
};

/* Whether the totals and their catalog have grown enough since the last sweep to repay another. */
bool hc_totals_want_sweep(const struct hc_profile *totals, guint64 size_after_sweep);
guint64 hc_totals_size(const struct hc_profile *totals);

/* Leaves one sample for each stack. This loses nothing, and costs far less than a sweep. */
void hc_totals_sum_samples(struct hc_profile *totals);

/*
 * Takes a sweep in which all that is still alive has been kept; the rest has *ended*. Folds what is
 * past a limit, keeps what the totals then need, and traces the sweep.
 */
void hc_totals_fold(struct hc_profile *totals, struct hc_sweep *sweep);
