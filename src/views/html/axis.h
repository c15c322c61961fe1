/*
 * axis.h - the page's time, in which runs follow each other, and its slices.
 *
 * A slice holds the times after one edge, up to and with the next, as --from and --to do.
 */
#pragma once

#include "model/profile/profile.h"

#include <jansson.h>

struct hc_axis {
    GArray *edges;      /* guint64; at least two */
    GArray *run_starts; /* guint64 */
};

/* It spans the times between `from_ns` and `to_ns`, which is 0 for the end, or else all runs. */
struct hc_axis hc_axis_of(const struct hc_profile *profile, guint64 from_ns, guint64 to_ns);
void hc_axis_clear(struct hc_axis *axis);

/* Adds `edges`, and `runs` with the `name` and `start` of each. Both are in seconds. */
void hc_axis_put(const struct hc_axis *axis, const struct hc_profile *profile, json_t *data);

/* The page's time for a time in a run. */
static inline guint64 hc_axis_time(const struct hc_axis *axis, guint run, guint64 time_ns)
{
    return g_array_index(axis->run_starts, guint64, run) + time_ns;
}

/* The same for a sample, which is never in the slice that ends as its run starts. */
static inline guint64 hc_axis_sample_time(const struct hc_axis *axis,
                                          const struct hc_sample *sample)
{
    return hc_axis_time(axis, sample->thread->process->run, MAX(sample->time_ns, 1));
}

static inline guint hc_axis_slices(const struct hc_axis *axis)
{
    return axis->edges->len - 1;
}

/* Where a slice starts. */
static inline guint64 hc_axis_edge(const struct hc_axis *axis, guint slice)
{
    return g_array_index(axis->edges, guint64, slice);
}

/* The slice that holds a time, or else the nearest. */
guint hc_axis_slice(const struct hc_axis *axis, guint64 time_ns);
