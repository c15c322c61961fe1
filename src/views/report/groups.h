/* groups.h - the flat profile by something other than function. */
#pragma once

#include "model/profile/profile.h"

#include <stdio.h>

enum hc_grouping {
    HC_BY_LINE,
    HC_BY_MODULE,
    HC_BY_THREAD,
    HC_BY_PROCESS,
    HC_BY_PROGRAM,
    HC_GROUPINGS
};

/* Such as "line". */
const char *hc_grouping_name(enum hc_grouping grouping);

/* Both give the `most_rows` groups with the most time of their own. */
void hc_groups_print(const struct hc_profile *profile, enum hc_grouping grouping, size_t most_rows,
                     FILE *stream);
void hc_groups_print_json(const struct hc_profile *profile, enum hc_grouping grouping,
                          size_t most_rows, FILE *stream);
