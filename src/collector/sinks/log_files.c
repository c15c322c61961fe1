#include "collector/sinks/log_files.h"

#include "collector/system/clock.h"
#include "collector/system/descriptors.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* A log that this run has finished, as it left it. */
struct finished_log {
    char *path;
    struct stat status;
};

struct hc_log_files {
    char *pattern;
    char *folder; /* where the run began, which the collector leaves */
    pid_t first_pid;
    guint64 period_ns; /* 0 if there is one log */
    guint keep;        /* 0 for all */
    guint64 series;
    gint64 start_us; /* of the run, since 1970 */
    gint64 named_us; /* the time in the present log's name */

    struct hc_output *output;
    struct hc_log_writer *writer; /* NULL until the present log's first window */
    guint64 due_ns;
    bool is_failing; /* and the user has been told */
    GQueue finished; /* oldest first; only if `keep` is set */
};

/* In UTC, so that names sort across a change to or from summer time. */
static char *path_at(const char *pattern, gint64 time_us)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(time_us / G_USEC_PER_SEC);
    g_autofree char *seconds = g_date_time_format(time, "%Y%m%dT%H%M%S");
    g_autofree char *stamp =
        g_strdup_printf("%s.%03dZ", seconds, (int)(time_us % G_USEC_PER_SEC / 1000));
    GString *path = g_string_new(pattern);

    g_string_replace(path, "%t", stamp, 0);
    return g_string_free(path, FALSE);
}

static bool is_stream(const char *path)
{
    struct stat status;

    return hc_descriptor_named_by(path) >= 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

/* Returns the pattern to use. A preloaded program cannot be refused, so mistakes get a way out. */
static char *settle_rotation(struct hc_log_files *logs, const char *pattern)
{
    if (!logs->period_ns || strstr(pattern, "%t"))
        return g_strdup(pattern);
    if (is_stream(pattern)) {
        hc_say("the log %s is no file, so it is not rotated", pattern);
        logs->period_ns = 0;
        return g_strdup(pattern);
    }
    hc_say("a rotated log needs %%t in its path, so the logs go to %s.%%t", pattern);
    return g_strconcat(pattern, ".%t", NULL);
}

struct hc_log_files *hc_log_files_open(const char *pattern, pid_t first_pid, pid_t owner,
                                       const double settings[HC_NUMERIC_SETTINGS], bool may_retry)
{
    struct hc_log_files logs = {
        .first_pid = first_pid,
        .period_ns = (guint64)(settings[HC_ROTATE] * HC_NS_A_SECOND),
        .keep = (guint)settings[HC_KEEP],
        .start_us = g_get_real_time(),
    };
    g_autofree char *settled = settle_rotation(&logs, pattern);
    g_autofree char *path = path_at(settled, logs.start_us);

    logs.output = hc_output_open(HC_JITLOG, path, first_pid, owner);
    if (!logs.output && !(may_retry && logs.period_ns))
        return NULL;
    logs.pattern = g_steal_pointer(&settled);
    logs.folder = g_get_current_dir();
    logs.named_us = logs.start_us;
    logs.due_ns = logs.period_ns ? logs.period_ns : G_MAXUINT64;
    if (logs.period_ns)
        logs.series = (guint64)g_random_int_range(1, G_MAXINT32) << 32 | g_random_int();
    return g_memdup2(&logs, sizeof logs);
}

static void free_finished(void *data)
{
    struct finished_log *log = data;

    g_free(log->path);
    g_free(log);
}

void hc_log_files_forget(struct hc_log_files *logs)
{
    if (!logs)
        return;
    hc_output_forget(logs->output);
    hc_log_writer_free(logs->writer);
    g_queue_clear_full(&logs->finished, free_finished);
    g_free(logs->pattern);
    g_free(logs->folder);
    g_free(logs);
}

void hc_log_files_close(struct hc_log_files *logs)
{
    if (logs)
        hc_output_close(g_steal_pointer(&logs->output));
    hc_log_files_forget(logs);
}

struct hc_output *hc_log_files_output(const struct hc_log_files *logs)
{
    return logs ? logs->output : NULL;
}

guint64 hc_log_files_due_ns(const struct hc_log_files *logs)
{
    return logs ? logs->due_ns : G_MAXUINT64;
}

static bool is_writable(const struct hc_log_files *logs)
{
    return hc_log_files_output(logs) && !hc_output_has_failed(logs->output);
}

void hc_log_files_write(struct hc_log_files *logs, struct hc_catalog *catalog,
                        const struct hc_window *window, enum hc_flush what)
{
    if (!is_writable(logs))
        return;
    if (!logs->writer)
        logs->writer = hc_log_writer_new(catalog, logs->series);

    g_autoptr(GByteArray) bytes = g_byte_array_new();
    hc_log_writer_flush(logs->writer, window, what, bytes);
    hc_output_write(logs->output, bytes->data, bytes->len);
}

/* At once, so that the file is never seen empty. */
static void write_opening(struct hc_log_files *logs, const struct hc_profile *totals)
{
    struct hc_window opening;

    hc_window_init_after(&opening, &totals->sum);
    for (guint i = 0; i < totals->sum.notes.all->len; i++) {
        const struct hc_run_note *note = totals->sum.notes.all->pdata[i];

        if (hc_note_is_lasting(note) && !hc_notes_have(&opening.notes, note->key))
            hc_notes_add(&opening.notes, note->key, note->detail, 0);
    }
    hc_log_files_write(logs, totals->catalog, &opening, HC_FLUSH_NEWS);
    hc_window_clear(&opening);
}

/* Someone may have put another file in the log's place, or changed it. */
static void delete_if_unchanged(const struct finished_log *log)
{
    struct stat now;

    if (lstat(log->path, &now) == 0 && now.st_dev == log->status.st_dev &&
        now.st_ino == log->status.st_ino && now.st_size == log->status.st_size &&
        hc_timespec_ns(now.st_mtim) == hc_timespec_ns(log->status.st_mtim) && unlink(log->path) < 0)
        hc_say("cannot delete the old log %s: %s", log->path, g_strerror(errno));
}

static void finish_log(struct hc_log_files *logs)
{
    struct finished_log log = {0};

    if (logs->output && logs->keep > 0 && hc_output_file_status(logs->output, &log.status) &&
        log.status.st_size > 0) {
        log.path = g_strdup(hc_output_path(logs->output));
        g_queue_push_tail(&logs->finished, g_memdup2(&log, sizeof log));
    }
    logs->is_failing = !is_writable(logs);
    hc_output_close(g_steal_pointer(&logs->output));
    g_clear_pointer(&logs->writer, hc_log_writer_free);
}

void hc_log_files_rotate(struct hc_log_files *logs, const struct hc_profile *totals)
{
    guint64 start_ns = hc_window_end_ns(&totals->sum);

    finish_log(logs);
    /* First, as the disk may be full. The log that is about to begin counts as one. */
    while (logs->keep > 0 && logs->finished.length >= logs->keep) {
        delete_if_unchanged(g_queue_peek_head(&logs->finished));
        free_finished(g_queue_pop_head(&logs->finished));
    }

    /* By the run's own clock, so that names sort even if the time of day is set back. */
    logs->named_us = MAX(logs->start_us + (gint64)(start_ns / 1000), logs->named_us + 1000);
    g_autofree char *path = path_at(logs->pattern, logs->named_us);
    logs->output = hc_output_open_next(logs->folder, path, logs->first_pid, logs->is_failing);
    logs->due_ns = (start_ns / logs->period_ns + 1) * logs->period_ns;
    write_opening(logs, totals);
    if (logs->is_failing && is_writable(logs))
        hc_say("the logs go on in %s", hc_output_path(logs->output));
}

void hc_log_files_sweep(struct hc_log_files *logs, const struct hc_sweep *sweep)
{
    if (!logs || !logs->writer)
        return;

    g_autoptr(GByteArray) bytes = g_byte_array_new();
    hc_log_writer_sweep(logs->writer, sweep, bytes);
    hc_output_write(logs->output, bytes->data, bytes->len);
}
