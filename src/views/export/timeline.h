/* timeline.h - cuts a run into slices of time, few enough to keep a page small. */
#pragma once

#include "views/export/stacks.h"

#include <jansson.h>

/*
 * A new array of slices in order of time. Each has a `start` and an `end` in seconds, and `cells`:
 * three numbers for each of its stacks, which are the stack, its samples and their microseconds.
 */
json_t *hc_timeline_of(const struct hc_profile *profile, const struct hc_stacks *stacks);
