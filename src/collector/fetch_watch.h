/*
 * fetch_watch.h - decides whether the collector may go on waiting for a debuginfod server, shows
 * the wait to a user whose command has ended, and notes in the profile what was given up.
 *
 * SIGINT, which `hotcharge run` passes on, ends the waiting. So does the exit of a first process
 * that itself waits for the report.
 */
#pragma once

#include "collector/sources/drain.h"
#include "collector/symbols/debuginfod.h"
#include "collector/system/output.h"
#include "model/profile/notes.h"

struct hc_fetch_watch {
    struct hc_notes *notes;
    const struct hc_drain *drain;
    struct hc_output *const *messages; /* NULL is there once stderr has been closed */
    pid_t first_pid;
    bool is_supervised; /* by `hotcharge run` */

    /* Its own. */
    struct hc_fetch_watcher watcher;
    gint64 next_draw_us;
    int drawn_width;
    bool has_noted;
};

/* The watch must stay where it is while `symbols` makes look-ups. */
void hc_fetch_watch_start(struct hc_fetch_watch *watch, struct hc_symbols *symbols);
