/*
 * log_writer.h - turns successive windows into one jitlog.
 *
 * An entry of the catalog is written when a window first needs it, so a writer may start at any
 * window, and several may serve one catalog. The log's times count from its first window's start.
 */
#pragma once

#include "model/profile/window.h"

enum hc_flush {
    HC_FLUSH_NEWS, /* the window, and the 20 highest of its charges if it has them */
    HC_FLUSH_FULL, /* the window, every charge, and the call edges */
    HC_FLUSH_LAST, /* that, and the end mark */
};

struct hc_log_writer;

/* `series` is 0, or a number that the rotated logs of one run share. */
struct hc_log_writer *hc_log_writer_new(struct hc_catalog *catalog, guint64 series);
void hc_log_writer_free(struct hc_log_writer *writer);

/* Appends whole records to `out`, beginning with the header on the first call. */
void hc_log_writer_flush(struct hc_log_writer *writer, const struct hc_window *window,
                         enum hc_flush what, GByteArray *out);

/* Lets go of what a traced sweep does not keep, and appends records that tell readers so. */
void hc_log_writer_sweep(struct hc_log_writer *writer, const struct hc_sweep *sweep,
                         GByteArray *out);
