/* comparison.h - two runs' CPU times side by side, with a verdict on each change. */
#pragma once

#include "views/diff/system_time.h"
#include "views/shared/summary.h"

extern const char *const hc_side_names[HC_SIDES];

#define HC_USUAL_NOISE 0.1

/* Both are fractions. */
struct hc_comparison_rules {
    double noise;     /* by how much identical runs may differ in speed */
    double threshold; /* the growth that is a regression; NAN for none */
};

struct hc_difference {
    struct hc_pair pair; /* all zeros for the whole program */
    double seconds[HC_SIDES];
    bool significant;
    bool unclear; /* beyond the noise, but the two runs' clocks could account for it */
    bool regression;
};

/* What the tests need to know of one run. */
struct hc_compared_run {
    struct hc_summary summary;
    double sampled_seconds;
    double hz;
    bool samples_system_time;
    struct hc_system_time incomparable; /* zero, unless only this run's clock samples it */
};

struct hc_comparison {
    const struct hc_profile *profiles[HC_SIDES];
    struct hc_comparison_rules rules;
    struct hc_compared_run runs[HC_SIDES];
    struct hc_pairing pairing;
    struct hc_difference whole;
    GArray *functions; /* struct hc_difference: significant, unclear, the rest; each by size */
    guint significant; /* how many of the functions are */
    guint unclear;     /* the same */
    guint regressions; /* among the functions and the whole */
    bool complete;     /* both logs reach the end of their runs */
    bool uniform;      /* the whole changed, and no function's share of it did */
    GArray *warnings;  /* struct hc_warning */
};

/* The profiles must outlive the comparison. */
struct hc_comparison *hc_comparison_new(const struct hc_profile *old, const struct hc_profile *new,
                                        struct hc_comparison_rules rules);
void hc_comparison_free(struct hc_comparison *comparison);

/* Whether any part of the two runs changed beyond the noise, at this risk of a false alarm. */
bool hc_comparison_part_changed(const struct hc_comparison *comparison,
                                const struct hc_weight part[HC_SIDES], double risk);

static inline double hc_difference_seconds(const struct hc_difference *difference)
{
    return difference->seconds[HC_NEW] - difference->seconds[HC_OLD];
}

/* As a fraction of the old time; not finite if there was none. */
static inline double hc_difference_fraction(const struct hc_difference *difference)
{
    return hc_difference_seconds(difference) / difference->seconds[HC_OLD];
}

/* "slower", "faster", "new" or "gone", whether or not it is significant; or "same". */
const char *hc_difference_direction(const struct hc_difference *difference);

/* The function as the new run has it, or else as the old run does. */
const struct hc_object *hc_difference_object(const struct hc_difference *function);
const struct hc_tally *hc_difference_tally(const struct hc_difference *function);
const char *hc_difference_name(const struct hc_difference *function);
