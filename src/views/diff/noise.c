#include "views/diff/noise.h"

#include <math.h>

/* Standard deviations, as parts of the noise: of the machine's speed, and of one function's. */
static const double SHARED_PART = 0.4;
static const double OWN_PART = 0.2;

/* A change as the logarithm of a ratio. */
struct estimate {
    double value;
    double variance;
};

static double samples_of(struct hc_measure measure)
{
    return measure.seconds * measure.hz;
}

/*
 * The variance is the one that makes a normal test agree with the likelihood-ratio test of two
 * Poisson counts, which unlike the usual 1/m + 1/n holds for few samples at unequal rates.
 */
static struct estimate estimate_of(struct hc_change change)
{
    double samples = samples_of(change.old) + samples_of(change.new);
    double expected_new = samples * change.new.hz / (change.old.hz + change.new.hz);
    double excess = samples_of(change.new) - expected_new;

    if (fabs(excess) < 1)
        return (struct estimate){0, 1 / expected_new + 1 / (samples - expected_new)};

    /* Half a sample corrects for continuity, and keeps both counts above 0. */
    double after = samples_of(change.new) - copysign(0.5, excess);
    double before = samples - after;
    double value = log(after / change.new.hz / (before / change.old.hz));
    double deviance =
        2 * (after * log(after / expected_new) + before * log(before / (samples - expected_new)));

    return (struct estimate){value, deviance > 0 ? value * value / deviance : INFINITY};
}

bool hc_change_exceeds_noise(struct hc_change change, const struct hc_change *rest, double noise,
                             double risk)
{
    struct estimate own = estimate_of(change);
    double allowed = log1p(noise);
    double size = fabs(own.value);
    double shared_variance = pow(SHARED_PART * allowed, 2);

    if (size <= allowed)
        return false;
    if (rest && rest->old.seconds > 0 && rest->new.seconds > 0) {
        struct estimate witness = estimate_of(*rest);
        double trust = shared_variance / (shared_variance + witness.variance);

        /* A rest that moved by more than the machine may has changed itself, and shows nothing. */
        if (fabs(witness.value) <= allowed + sqrt(witness.variance)) {
            size -= fmax(0, trust * witness.value * copysign(1, own.value));
            shared_variance *= 1 - trust;
        }
    }

    double variance = own.variance + shared_variance + pow(OWN_PART * allowed, 2);
    return erfc(size / sqrt(2 * variance)) < risk;
}

/* Most of the risk goes by time, so that a long tail of small tests cannot drown a large one. */
double hc_risk_of_one(double risk, double share, unsigned tests)
{
    return risk * (0.8 * share + 0.2 / tests);
}
