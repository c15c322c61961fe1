/* report.h - the flat profile, as text for people and as JSON for programs. */
#pragma once

#include <stddef.h>
#include <stdio.h>

struct hc_profile;

/*
 * Both give the `most_rows` functions with the most time of their own. Text is fitted and coloured
 * if `stream` is a terminal. The caller flushes the stream and checks it for errors.
 */
void hc_report_print(const struct hc_profile *profile, size_t most_rows, FILE *stream);
void hc_report_print_json(const struct hc_profile *profile, size_t most_rows, FILE *stream);
