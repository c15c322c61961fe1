/* profile.h - what a view reads: a sum of windows, and the catalog that it refers to. */
#pragma once

#include "model/profile/runs.h"
#include "model/profile/window.h"

struct hc_profile {
    struct hc_catalog *catalog;
    struct hc_window sum;
    guint logs; /* how many were loaded into it */

    GArray *runs;       /* NULL unless it was loaded from whole logs */
    GArray *cpu_counts; /* NULL unless those were loaded with their samples' times */
};

/* An empty profile with a catalog of its own. Freeing accepts NULL. */
struct hc_profile *hc_profile_new(void);
void hc_profile_free(struct hc_profile *profile);

/* A copy of the sum that shares the catalog. hc_window_clear() it before any sweep. */
struct hc_profile hc_profile_copy(const struct hc_profile *profile);

/* Lost samples, of all causes. */
static inline guint64 hc_profile_lost(const struct hc_profile *profile)
{
    return hc_notes_total(&profile->sum.losses);
}
