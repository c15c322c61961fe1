/* heat_curves.h - the shares of the hottest functions over time, by charging the samples anew. */
#pragma once

#include "views/html/axis.h"
#include "views/html/function_list.h"

/*
 * A new object: the `watermark` at the end of each slice, and `curves`, each of which has a
 * `function` and its `shares` at those times. Only functions that are in the list get a curve.
 * `profile` must be as it was loaded, since a share is of all that was charged.
 */
json_t *hc_heat_curves_of(const struct hc_profile *profile, const struct hc_axis *axis,
                          const struct hc_function_list *functions);
