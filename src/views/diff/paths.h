/* paths.h - two runs' call trees laid over each other, with a verdict on each call path. */
#pragma once

#include "views/diff/comparison.h"

/* A function at the end of one chain of callers. */
struct hc_path {
    guint parent; /* comes before this one */
    int pair;     /* its number in the comparison's pairing, or one of those below */
    struct hc_weight self[HC_SIDES];
    struct hc_weight total[HC_SIDES];
    bool self_changed; /* only in a function whose own change is significant */
    bool total_changed;
};

enum { HC_WHOLE_PROGRAM = -2, HC_CALLERS_UNKNOWN = -1 };

/* A new array. The first is the whole program. */
GArray *hc_paths_of(const struct hc_comparison *comparison);

static inline struct hc_path *hc_path_at(const GArray *paths, guint index)
{
    return &g_array_index(paths, struct hc_path, index);
}
