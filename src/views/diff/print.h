/* print.h - a comparison, as text for people and as JSON for programs. */
#pragma once

#include "views/diff/comparison.h"

#include <stdio.h>

/* Both give the first `most_rows` functions. The caller flushes the stream and checks it. */
void hc_diff_print(const struct hc_comparison *comparison, size_t most_rows, FILE *stream);
void hc_diff_print_json(const struct hc_comparison *comparison, size_t most_rows, FILE *stream);
