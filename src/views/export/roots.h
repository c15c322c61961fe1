/* roots.h - puts the stacks of a run of many processes under their programs. */
#pragma once

#include "views/export/stacks.h"

#include <jansson.h>

/*
 * Adds a function for each program to the page's `data`, and gives each program its part of the
 * unseen time. Does nothing for a run of one process.
 */
void hc_put_programs_at_roots(const struct hc_profile *profile, struct hc_stacks *stacks,
                              json_t *data);
