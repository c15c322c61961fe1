/* noise.h - whether two CPU times differ by more than chance. See docs/diff.md. */
#pragma once

#include <stdbool.h>

struct hc_measure {
    double seconds;
    double hz; /* samples for each of those seconds; above 0 */
};

struct hc_change {
    struct hc_measure old;
    struct hc_measure new;
};

/*
 * `noise` is the fraction by which identical runs may differ in speed, and `risk` the chance of a
 * false alarm that this one test may take. `rest` is all else in the two runs, which shows how the
 * machine's speed moved; or NULL.
 */
bool hc_change_exceeds_noise(struct hc_change change, const struct hc_change *rest, double noise,
                             double risk);

/* The part of `risk` for one of so many `tests`, which has this `share` of all their time. */
double hc_risk_of_one(double risk, double share, unsigned tests);
