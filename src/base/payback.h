/*
 * payback.h - the rule that says when compiling an object would repay its cost. See
 * docs/charging.md.
 *
 * Like the ledger, it reads no clock and owns no memory: its user keeps one history for each code
 * object. Every call takes constant time, as a history is aged only when it is next touched.
 *
 * Signals: every function may run in a handler.
 * Threads: the user lets one call in at a time.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The part of an object's time that a compile is taken to remove. */
#define HC_PART_SAVED 0.9

enum hc_standing {
    HC_UNSEEN,
    HC_NEWCOMER, /* sampled in one stretch, and not yet come back */
    HC_REGULAR,
};

/* One object's samples. All zero is an object that has had none. */
struct hc_payback_history {
    double own_ms;  /* since it last fired; never aged */
    double seen_at; /* the rule's `age` at its latest sample */
    /* A stretch is a run of samples with no other object's between. These are aged to `seen_at`. */
    float earlier_ms; /* its samples before the latest stretch */
    float stretch_ms; /* those of that stretch, but for the latest */
    float latest_ms;
    uint8_t standing;
    bool has_fired;
};

/* What all objects' samples say. All zero is the start; every sum is aged. */
struct hc_payback {
    double age;       /* charged time, in half-lives */
    double window_ms; /* all samples */
    double newcomers;
    double waited_ms;   /* by all newcomers together */
    double returns;     /* of newcomers */
    double returned_ms; /* the samples with which they came back */
};

/* Notes a sample of `ms` whose innermost object has this history. */
void hc_payback_sample(struct hc_payback *rule, struct hc_payback_history *history, double ms,
                       double horizon_seconds);

/* The milliseconds that compiling now is expected to save, before its cost. */
double hc_payback_gain(const struct hc_payback *rule, const struct hc_payback_history *history,
                       double horizon_seconds);

/* Spends the object's time so far: to fire again, it must earn the cost anew. */
void hc_payback_spend(struct hc_payback_history *history);
