/* note_wordings.h - the plain words for each note that a run can leave in its log. */
#pragma once

#include "model/profile/profile.h"

/* Only the report at exit has this note: it is never logged. */
#define HC_KEY_STILL_RUNNING "still_running"

struct hc_note_wording {
    const char *key;
    const char *message;
    const char *cause_of_unseen_time; /* NULL if it hides none */
    bool counts;                      /* the note's count is worth showing */
};

/* A note of a later release has its key for a message. */
struct hc_note_wording hc_note_wording_of(const struct hc_run_note *note);

/* NULL if none of the profile's notes hides any time. */
const char *hc_noted_cause_of_unseen_time(const struct hc_profile *profile);
