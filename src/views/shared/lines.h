/* lines.h - adds samples up by source line. */
#pragma once

#include "model/profile/tally.h"

#define HC_HOW_TO_GET_LINES "build it with -g, or install its debug symbols, and profile again"

/* A line of a function's own source: inlined code belongs to the line of its call. */
struct hc_line {
    const struct hc_object *function;
    const char *file;
    guint32 number; /* 0 for the code whose line is unknown */
    struct hc_tally tally;
};

/*
 * A new array of the lines on sampled stacks, by falling self time.
 * A set of `names` keeps only those functions' lines; NULL keeps all.
 */
GArray *hc_lines_of(const struct hc_profile *profile, GHashTable *names);

/* A new array of the file that each node's line is in. A function's body may include another. */
const char **hc_files_by_node(const struct hc_profile *profile);
