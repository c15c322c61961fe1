/*
 * log_files.h - the sink that writes a run's log, or one log after another if they are rotated.
 *
 * Opening comes first and apart, so that a bad path can stop a run before its command starts.
 */
#pragma once

#include "collector/system/output.h"
#include "model/profile/log_writer.h"
#include "model/profile/profile.h"

struct hc_log_files;

/*
 * Opens the first log as hc_output_open() does; %t in `pattern` is the time. `settings` gives
 * `rotate` and `keep`. Returns NULL after saying why, unless it `may_retry` in the next period.
 * The other functions accept NULL.
 */
struct hc_log_files *hc_log_files_open(const char *pattern, pid_t first_pid, pid_t owner,
                                       const double settings[HC_NUMERIC_SETTINGS], bool may_retry);

/* Drops this process's hold on logs that a forked child has taken over. */
void hc_log_files_forget(struct hc_log_files *logs);
void hc_log_files_close(struct hc_log_files *logs);

/* The present log, or NULL if it could not be opened. */
struct hc_output *hc_log_files_output(const struct hc_log_files *logs);

/* The time of the run at which the present log should end; G_MAXUINT64 for never. */
guint64 hc_log_files_due_ns(const struct hc_log_files *logs);

void hc_log_files_write(struct hc_log_files *logs, struct hc_catalog *catalog,
                        const struct hc_window *window, enum hc_flush what);

/* Closes a log that has had its last flush, and begins the one that follows `totals`. */
void hc_log_files_rotate(struct hc_log_files *logs, const struct hc_profile *totals);

void hc_log_files_sweep(struct hc_log_files *logs, const struct hc_sweep *sweep);
