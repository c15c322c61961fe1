/*
 * sources.h - fingerprints the source files that sampled lines are in.
 *
 * A thread of its own reads them, so that a slow disk holds up neither the log nor the report.
 */
#pragma once

#include "profile/profile.h"

struct hc_sources;

struct hc_sources *hc_sources_new(struct hc_profile *profile);
void hc_sources_free(struct hc_sources *sources);

/* Starts on the files of a stack. A guest's relative path is sought where `pid` runs, unless 0. */
void hc_sources_notice(struct hc_sources *sources, const struct hc_node *node, guint32 pid);

/* Adds the finished fingerprints to the profile, after a few milliseconds' wait at most. */
void hc_sources_gather(struct hc_sources *sources);
