/* view_json.h - what all views' JSON has in common. Its keys are promised for good. */
#pragma once

#include "model/profile/tally.h"
#include "views/display/json.h"
#include "views/shared/functions.h"
#include "views/shared/summary.h"

/* A new JSON object with the run's figures and warnings, for a view to add its own keys to. */
json_t *hc_view_json(const struct hc_profile *profile, const struct hc_summary *summary);

void hc_view_put_identity(json_t *entry, const struct hc_object *object);
void hc_view_put_weight(json_t *object, struct hc_weight weight);
/* The keys that every row has; hc_view_put_tally() adds them too. */
void hc_view_put_seconds(json_t *entry, struct hc_tally tally);
void hc_view_put_tally(json_t *entry, const struct hc_summary *summary, struct hc_tally tally);

/* Adds nothing unless it is a Python function. */
void hc_view_put_script_time(json_t *entry, const struct hc_summary *summary,
                             const struct hc_function *function);
