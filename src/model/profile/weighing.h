/*
 * weighing.h - makes a view's samples of the time that the user chose: CPU, wait or both.
 *
 * Each wait becomes a sample at the end of the array, so a view that adds samples up need not know.
 * A weight's `cpu_ns` is then that time, and a wait counts as the samples that it would have had
 * on a CPU. Only a view's own sum is ever weighed.
 */
#pragma once

#include "model/profile/profile.h"

extern const char *const hc_time_names[HC_TIMES];
extern const char *const hc_time_words[HC_TIMES]; /* such as "wall time" */

/* It can be done again after the waits have changed, but HC_TIME_WAIT drops the CPU's samples. */
void hc_weigh(struct hc_window *sum, enum hc_time time);

/* The nanoseconds of that time in a window that has not been weighed. */
static inline guint64 hc_time_ns(const struct hc_window *window, enum hc_time time)
{
    return (time == HC_TIME_WAIT ? 0 : window->sampled.cpu_ns) +
           (time == HC_TIME_CPU ? 0 : window->waited_ns);
}

/* The index of the first sample that stands for a wait; the others follow in the waits' order. */
static inline guint hc_first_wait_sample(const struct hc_window *sum)
{
    return sum->samples->len - (sum->time == HC_TIME_CPU ? 0 : sum->waits->len);
}

/* The wait that a sample stands for, or NULL. */
static inline const struct hc_wait *hc_wait_of_sample(const struct hc_window *sum, guint index)
{
    guint first = hc_first_wait_sample(sum);

    return index < first ? NULL : hc_wait_at(sum->waits, index - first);
}

/* Leaves the part of each wait that lies between two times. The sum must not be weighed. */
void hc_clip_waits(struct hc_window *sum, guint64 from_ns, guint64 to_ns);

/* Ends each wait's sample in a frame that names its kind, for formats that hold only stacks. */
void hc_add_wait_frames(struct hc_profile *profile);
