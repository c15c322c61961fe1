/* print.h - a comparison, as text and as a page for people, and as JSON for programs. */
#pragma once

#include "views/diff/comparison.h"

#include <jansson.h>
#include <stdio.h>

/* Each lists the first `most_rows` functions. The caller flushes the stream and checks it. */
void hc_diff_print(const struct hc_comparison *comparison, size_t most_rows, FILE *stream);
void hc_diff_print_json(const struct hc_comparison *comparison, size_t most_rows, FILE *stream);
void hc_diff_print_html(const struct hc_comparison *comparison, size_t most_rows, FILE *stream);

/* What the page shares with the other two. The texts are the caller's to g_free(). */
char *hc_diff_run_figures(const struct hc_comparison *comparison, enum hc_side side);
char *hc_diff_result(const struct hc_comparison *comparison);
void hc_diff_put_times(json_t *entry, const struct hc_difference *difference);
