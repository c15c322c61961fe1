/*
 * log_writer.h - turns a growing profile into a jitlog, a flush at a time.
 *
 * A writer holds only its place in the profile, so several may follow one, and may start late.
 */
#pragma once

#include "profile/profile.h"

enum hc_flush {
    HC_FLUSH_NEWS,     /* what has been added or changed since the last flush */
    HC_FLUSH_SNAPSHOT, /* that, and the 20 highest charges */
    HC_FLUSH_FINAL,    /* that, every charge and call edge, and the end mark if `run.ended` */
};

struct hc_log_writer;

/* The profile must outlive the writer. */
struct hc_log_writer *hc_log_writer_new(const struct hc_profile *profile);
void hc_log_writer_free(struct hc_log_writer *writer);

/*
 * Appends whole records to `out`, beginning with the header on the first call. The time of the
 * flush is the profile's `run.wall_ns`: bring `run` up to date first, and for a snapshot the
 * objects' charges too.
 */
void hc_log_writer_flush(struct hc_log_writer *writer, enum hc_flush what, GByteArray *out);
