/* warnings.h - what a reader should know before trusting a profile, in plain words. */
#pragma once

#include "views/summary.h"

/* The key of a note that only the report at exit has: it is never logged. */
#define HC_KEY_STILL_RUNNING "still_running"

struct hc_warning {
    const char *kind; /* for programs: a word of ours, or the key of one of the profile's notes */
    char *message;    /* may quote a target's bytes */
};

/* A new array of warnings, which owns their messages. */
GArray *hc_warnings_of(const struct hc_profile *profile, const struct hc_summary *summary);
