/* profile.h - what a view reads: a sum of windows, and the catalog that it refers to. */
#pragma once

#include "model/profile/window.h"

struct hc_profile {
    struct hc_catalog *catalog;
    struct hc_window sum;
    guint logs; /* how many were loaded into it */
};

/* An empty profile with a catalog of its own. Freeing accepts NULL. */
struct hc_profile *hc_profile_new(void);
void hc_profile_free(struct hc_profile *profile);

/* Lost samples, of all causes. */
static inline guint64 hc_profile_lost(const struct hc_profile *profile)
{
    return hc_notes_total(&profile->sum.losses);
}
