/* waits.h - the part of a report that says where the program waited. */
#pragma once

#include "views/display/json.h"
#include "views/shared/printout.h"

/* A report of CPU time gets it only if the run mostly waited. */
void hc_append_waits(struct hc_printout *printout, size_t most_rows);

void hc_append_waits_json(json_t *array, const struct hc_profile *profile, size_t most_rows);
