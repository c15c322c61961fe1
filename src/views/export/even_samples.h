/*
 * even_samples.h - turns samples and waits into samples of one weight, for tools that read none.
 *
 * Some tools count samples. Others take each to last from halfway back to its thread's previous
 * one, to halfway on to the next. Both get the true times if a sample's neighbours are exactly one
 * period away, so where a thread has no sample at such a place, it gets a *gap*, which has no
 * stack.
 */
#pragma once

#include "model/profile/profile.h"

struct hc_even_sample {
    guint64 time_us;
    const struct hc_node *node; /* NULL for a gap */
    const struct hc_thread *thread;
    guint32 tid; /* the thread's, or a made-up one if that is taken */
};

/* The time that a usual sample of the run stands for. */
guint64 hc_usual_period_us(const struct hc_window *sum);

/* That, or a multiple of it if the samples would be too many. */
guint64 hc_even_period_us(const struct hc_window *sum);

/* A new array, in the order of their times. */
GArray *hc_even_samples_of(const struct hc_profile *profile, guint64 period_us);
