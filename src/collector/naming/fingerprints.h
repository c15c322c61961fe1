/*
 * fingerprints.h - fingerprints the source files that sampled lines are in.
 *
 * A thread of its own reads them, so that a slow disk holds up neither the log nor the report.
 */
#pragma once

#include "model/profile/sweep.h"

struct hc_fingerprints;

struct hc_fingerprints *hc_fingerprints_new(struct hc_catalog *catalog);
void hc_fingerprints_free(struct hc_fingerprints *fingerprints);

/* Starts on the files of a stack. A guest's relative path is sought where `pid` runs, unless 0. */
void hc_fingerprints_notice(struct hc_fingerprints *fingerprints, const struct hc_node *node,
                            guint32 pid);

/* Adds the finished fingerprints to the catalog, after a few milliseconds' wait at most. */
void hc_fingerprints_gather(struct hc_fingerprints *fingerprints);

/* Lets go of the files that a traced sweep does not keep. */
void hc_fingerprints_sweep(struct hc_fingerprints *fingerprints, const struct hc_sweep *sweep);
