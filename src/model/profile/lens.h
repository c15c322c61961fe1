/*
 * lens.h - how a user wants a profile shown. Every view gets its profile through a lens.
 *
 * What comes out is a profile like any other. By default, one with no Python function
 * comes out as it went in.
 */
#pragma once

#include "model/profile/restack.h"
#include "model/profile/weighing.h"

/* All zeros is the default for people. */
struct hc_lens {
    enum hc_stack_style stacks;
    bool is_chosen; /* `stacks` is the user's word, and no default */
    enum hc_time time;
};

/* The same with the defaults for JSON and for other tools, which leave nothing out. */
struct hc_lens hc_lens_for_tools(struct hc_lens lens);

/* Whether the run's own charges are of the frames that the lens shows. */
bool hc_lens_keeps_charges(struct hc_lens lens, const struct hc_catalog *catalog,
                           const struct hc_window *window);

/* Adds to the catalog, and changes the sum. Triggers of functions that are hidden go. */
void hc_lens_apply(struct hc_lens lens, struct hc_profile *profile);

/* Applies it to a copy that shares the catalog. hc_window_clear() its sum before any sweep. */
struct hc_profile hc_lens_copy(struct hc_lens lens, const struct hc_profile *profile);
