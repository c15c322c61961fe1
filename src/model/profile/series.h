/*
 * series.h - puts the rotated logs of one run, a *series*, back together as they are loaded.
 *
 * Each such log counts time from its own start, and names again the processes and threads that it
 * shares with others. Logs of different runs all start at 0.
 */
#pragma once

#include "model/profile/profile.h"

struct hc_series_set;

struct hc_series_set *hc_series_set_new(void);
void hc_series_set_free(struct hc_series_set *set);

/* The process or thread that an earlier log of the series gave this serial, or NULL. */
const void *hc_series_find(struct hc_series_set *set, guint64 series, guint64 serial);
void hc_series_remember(struct hc_series_set *set, guint64 series, guint64 serial,
                        const void *entry);

/* Whether every log so far is of this series, so that addresses tell its functions apart. */
bool hc_series_is_the_only_one(const struct hc_series_set *set, guint64 series);

/* Says that one more log has been added to the profile. `series` is 0 for one that stands alone. */
void hc_series_add_log(struct hc_series_set *set, const struct hc_profile *profile,
                       const char *name, guint64 series, guint64 start_ns);

/*
 * Moves each log's times to where they lie after the start of its series' earliest log, and notes
 * any time between them that no log covers. Fails if a log of a series was added twice.
 */
bool hc_series_align(const struct hc_series_set *set, struct hc_profile *profile, GError **error);
