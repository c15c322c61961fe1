/* notes.h - things that a reader of the figures should know, each with a count. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Keys of notes. A view shows a key that it does not know as it is, with its detail. */
#define HC_KEY_PERF_CLOCK "perf_clock"         /* in use, so system time is not sampled */
#define HC_KEY_USER_TIME_ONLY "user_time_only" /* from outside, system time may not be sampled */
#define HC_KEY_SHORT_COPY "short_copy" /* count: stacks that were cut where their copies end */
#define HC_KEY_SHORT_THREADS                                                                       \
    "short_threads"                      /* count: those that ended before a sample from outside */
#define HC_KEY_PERF_DENIED "perf_denied" /* detail: the error */
#define HC_KEY_THREAD_UNSAMPLED "thread_unsampled" /* count: threads with no clock; detail: why */
#define HC_KEY_LEDGER_BUSY "ledger_busy"           /* count: samples that no trigger saw */
#define HC_KEY_STOPPED "stopped"                   /* sampling was off for part of the run */
#define HC_KEY_PAUSED "paused"                     /* count: microseconds of CPU time */
#define HC_KEY_NOT_PRELOADED "not_preloaded"       /* detail: the program, and why */
#define HC_KEY_COMPILES_LOST "compiles_lost"       /* a compile's outcome found no room */
#define HC_KEY_EVENTS_LOST "events_lost"         /* count: those that found no room; detail: kind */
#define HC_KEY_EVENTS_LATE "events_late"         /* the same, for those that are sent again */
#define HC_KEY_NO_LIBUNWIND "no_libunwind"       /* so stacks are cut; detail: the error */
#define HC_KEY_CONFINED "confined"               /* a thread forbade itself system calls */
#define HC_KEY_PYTHON_UNKNOWN "python_unknown"   /* detail: its version or build */
#define HC_KEY_PYTHON_DROPPED "python_dropped"   /* count: samples that lack their Python frames */
#define HC_KEY_PYTHON_LATE "python_late"         /* count: samples that have later ones */
#define HC_KEY_WAITS_DENIED "waits_denied"       /* so they have no stacks; detail: why */
#define HC_KEY_WAITS_UNWATCHED "waits_unwatched" /* some are missing; detail: why */
#define HC_KEY_PERF_MAP "perf_map"               /* detail: why names from one are missing */
#define HC_KEY_LOG_CUT "log_cut" /* from the loader; detail: the log, and where it stops */
#define HC_KEY_LOGS_MISSING "logs_missing" /* from the loader; detail: for how long */
#define HC_KEY_SELECTION "selection"       /* only after narrowing; detail: what is left */
#define HC_KEY_FOLDED "folded"             /* only in totals; detail: what was folded */

struct hc_run_note {
    char *key;
    char *detail;
    guint64 count;
};

struct hc_notes {
    GPtrArray *all; /* in the order of their first mention */
    GHashTable *set;
};

/* Whether it is said once and stays true, so that every later part of the run must repeat it. */
bool hc_note_is_lasting(const struct hc_run_note *note);

struct hc_notes hc_notes_new(void);
void hc_notes_clear(struct hc_notes *notes);

/* Adds to the count of the note with this key and detail, which may be NULL for none. */
const struct hc_run_note *hc_notes_add(struct hc_notes *notes, const char *key, const char *detail,
                                       guint64 count);
void hc_notes_add_all(struct hc_notes *notes, const struct hc_notes *more);

/* Adds them all, and leaves `from` empty. */
void hc_notes_move(struct hc_notes *notes, struct hc_notes *from);

bool hc_notes_have(const struct hc_notes *notes, const char *key);

/* The sum of the counts under one key. */
guint64 hc_notes_count(const struct hc_notes *notes, const char *key);

/* The sum of all counts. */
guint64 hc_notes_total(const struct hc_notes *notes);
