/* summary.h - a run's overall figures, with the samples set against the kernel's own count. */
#pragma once

#include "model/profile/profile.h"

struct hc_summary {
    enum hc_time time;  /* that the samples stand for */
    double cpu_seconds; /* as the kernel counts it, or else the sampled time */
    double sampled_seconds;
    double paused_seconds; /* part of the CPU time, but not of the whole that shares are of */
    double noise_seconds;  /* how far the count and the samples may differ by chance */
    double unseen_seconds; /* counted by the kernel but in no sample; 0 if within the noise */
    double hz_asked;
    double hz_reached; /* samples for each sampled second; 0 with none */
    double hz;         /* the one asked for, unless enough samples show that it was missed */
    guint64 stacks[HC_STACK_ENDS];
};

struct hc_summary hc_summary_of(const struct hc_profile *profile);

/* For JSON, which promises fractions of all the CPU time: paused time is also unseen. */
struct hc_summary hc_summary_for_json(const struct hc_profile *profile);

static inline double hc_seconds(guint64 nanoseconds)
{
    return (double)nanoseconds / 1e9;
}

/* What part of the run some time is. Unseen time is part of the run, and of no function. */
double hc_summary_fraction(const struct hc_summary *summary, double seconds);

static inline double hc_summary_share(const struct hc_summary *summary, struct hc_weight weight)
{
    return hc_summary_fraction(summary, hc_seconds(weight.cpu_ns));
}
