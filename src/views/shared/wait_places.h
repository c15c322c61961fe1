/* wait_places.h - where a program waited, with what most likely held it up first. */
#pragma once

#include "model/profile/profile.h"
#include "views/shared/summary.h"

/* The waits of one kind under one of the program's own functions. */
struct hc_wait_place {
    const struct hc_object *function;
    const struct hc_object *call; /* what it called for the longest of them; may be NULL */
    enum hc_wait_kind kind;
    guint threads;
    guint64 total_ns;
    guint64 elapsed_ns; /* in which threads that waited side by side count once */
    bool is_idle;       /* its threads are workers that did nothing but wait to be woken */
    double importance;
};

/* A new array, by falling importance. */
GArray *hc_wait_places_of(const struct hc_profile *profile);

/* Whether waits were asked for, or the run was off a CPU for most of its time. */
bool hc_waits_matter(const struct hc_profile *profile, const struct hc_summary *summary);
