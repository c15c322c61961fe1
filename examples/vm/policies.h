/* policies.h - four ways to decide what to compile. */
#pragma once

#include "queue.h"

struct policy_options {
    gint64 threshold; /* the counter's */
    gboolean scaled;  /* the threshold grows with a function's cost */
    gboolean tiered;  /* hotcharge uses the watermark rule, and two tiers */
    double budget;    /* hotcharge's, or 0 to leave the setting alone */
    gboolean wait;    /* the counter and the oracle hold the program up until their code is ready */
};

/* All but the name may be NULL. */
struct policy {
    const char *name;
    void (*start)(const GPtrArray *program, const struct policy_options *options);
    void (*stop)(void);
    const struct compile_observer *observer;
};

extern const struct policy hotcharge_policy;

/* NULL for an unknown name. */
const struct policy *policy_find(const char *name);
