/* events.h - the triggers and compiles that a page marks on its timeline. */
#pragma once

#include "views/html/axis.h"
#include "views/html/function_list.h"

/*
 * A new array. Each event has a `kind` (trigger, compile or declined), a `time` in seconds, a
 * `function` and a `detail`. If there are too many for all to be in it, `warnings` is told.
 */
json_t *hc_events_of(const struct hc_profile *profile, const struct hc_axis *axis,
                     struct hc_function_list *functions, json_t *warnings);
