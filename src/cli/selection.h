/*
 * selection.h - narrows a profile to the samples that a user asked about.
 *
 * What is left is a profile like any other, so no view needs to know. Its CPU time is the selected
 * time; it has no kernel times or charges, since those are the whole run's; and a note with the key
 * HC_KEY_SELECTION says what part of the run it is. Nodes and objects with no samples left stay.
 */
#pragma once

#include "model/profile/lens.h"

/*
 * All zeros selects everything. Lists of names are NULL-ended, and mean any of them. Names are
 * matched as in names.h.
 */
struct hc_selection {
    const char *const *focus;   /* keeps the stacks that pass through these functions */
    const char *const *ignore;  /* drops those that pass through these */
    const char *const *thread;  /* names or tids */
    const char *const *process; /* commands or pids */
    guint64 from_ns;
    guint64 to_ns;       /* 0 for the end */
    bool inline_frames;  /* see inlining.h */
    struct hc_lens lens; /* comes first, so names are those of the frames that it shows */
};

/* Fails if a name matches nothing. */
bool hc_selection_apply(const struct hc_selection *selection, struct hc_profile *profile,
                        GError **error);
