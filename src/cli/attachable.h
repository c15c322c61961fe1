/* attachable.h - whether a running process can be profiled from outside, and doing so. */
#pragma once

#include "collector/collection.h"

/* Otherwise says why not. */
bool hc_is_attachable(pid_t pid, GError **error);

/* Makes a channel for `job`, which has its `first_pid`. */
bool hc_attach_prepare(struct hc_collection *job, GError **error);

/* Takes over the process until the profile ends, and returns an exit status. */
int hc_attach_and_collect(struct hc_collection *job, const double settings[HC_NUMERIC_SETTINGS]);
