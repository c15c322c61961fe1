/*
 * runs.h - the runs that were merged into a profile. The rotated logs of one run are one.
 *
 * Each is timed from its own start. Processes, triggers and compiles have their `run`, from 0.
 */
#pragma once

#include <glib.h>

struct hc_run {
    char *name; /* of its first log */
    guint64 length_ns;
};

/* The CPU time that the kernel counted for a run since the count before. */
struct hc_cpu_count {
    guint64 time_ns;
    double seconds; /* negative if it corrects an earlier one */
    guint run;
};

static inline struct hc_run *hc_run_at(const GArray *runs, guint index)
{
    return &g_array_index(runs, struct hc_run, index);
}
