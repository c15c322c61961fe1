/* warnings.h - what a reader should know before trusting a profile, in plain words. */
#pragma once

#include "views/display/warning_list.h"
#include "views/shared/note_wordings.h"
#include "views/shared/summary.h"

/* Kinds of warning that other files look for. */
#define HC_KEY_MOSTLY_IDLE "mostly_idle"
#define HC_KEY_NO_WAITS "no_waits"

/* A new warning list. Each kind is a word of ours, or the key of one of the profile's notes. */
GArray *hc_warnings_of(const struct hc_profile *profile, const struct hc_summary *summary);

/* Leaves out those that only doubt the samples or their stacks. */
void hc_warnings_drop_sampling(GArray *warnings);
