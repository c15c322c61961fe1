/* sample_times.h - reads the list in `ago=`: "MICROSECONDS[:COUNT:CPU_NS] ...", one for each
 * sample. */
#pragma once

#include "model/profile/window.h"

struct hc_sample_time {
    guint64 ago_us;
    bool has_weight;
    struct hc_weight weight;
};

/* Takes the first item off the list. Returns false at its end, or where it is malformed. */
bool hc_sample_times_next(const char **list, struct hc_sample_time *time);

/* Whether the list is sound and adds up to `sum`, if each item with no weight has `usual`. */
bool hc_sample_times_check(const char *list, struct hc_weight sum, struct hc_weight *usual);
