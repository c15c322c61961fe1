/* duration.h - when a profile has lasted as long as was asked. Times are since the run began. */
#pragma once

#include "base/settings.h"

#include <stdint.h>

struct hc_duration {
    uint64_t length_ns; /* 0 for no limit */
    bool awaits_resume; /* the run began paused, and the time is not yet counting */
    uint64_t since_ns;  /* from when it counts; until then, when it was last seen not to */
};

struct hc_duration hc_duration_of(const double settings[HC_NUMERIC_SETTINGS]);

/* Starts the count, if this is the first resume. `claimed_ns` is believed if it is possible. */
void hc_duration_look(struct hc_duration *duration, uint64_t now_ns, bool has_resumed,
                      uint64_t claimed_ns);

/* UINT64_MAX if there is no end in sight. */
uint64_t hc_duration_end_ns(const struct hc_duration *duration);
