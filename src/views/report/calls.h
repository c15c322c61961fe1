/*
 * calls.h - who called a function, and what it called.
 *
 * Each sample goes to one row, so the rows add up to the function's total however it recurses: to
 * the caller of its outermost frame, or to the callee of its innermost.
 */
#pragma once

#include "model/profile/profile.h"

#include <stdio.h>

enum hc_direction { HC_CALLERS, HC_CALLEES };

/* `names` is a set of the profile's texts, each of a sampled function. They count as one. */
void hc_calls_print(const struct hc_profile *profile, GHashTable *names,
                    enum hc_direction direction, size_t most_rows, FILE *stream);
void hc_calls_print_json(const struct hc_profile *profile, GHashTable *names,
                         enum hc_direction direction, size_t most_rows, FILE *stream);
