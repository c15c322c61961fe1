/* watch.h - follows one log as it comes, keeping its profile, heat and latest triggers. */
#pragma once

#include "model/profile/lens.h"
#include "views/top/backlog.h"
#include "views/top/tail.h"

/* How long to wait for a log that has no descriptor to poll. */
enum { HC_WATCH_RETRY_MS = 100 };

struct hc_watch {
    const char *name; /* of the log, for messages */
    struct hc_lens lens;
    struct hc_tail *tail;
    struct hc_loader *loader;
    struct hc_profile *profile; /* as in totals.h; reading may free any of its entries */
    struct hc_tracks tracks;    /* their heat is as of the last hc_watch_update_heat() */
    struct hc_backlog backlog;
    guint64 triggers; /* in all */
    guint64 time_ns;  /* of the latest flush */
    double load;      /* CPU seconds sampled in a second, lately */
    bool is_over;
    bool is_paused;
    guint restarts; /* each makes a new profile and new tracks */

    /* Settings that stand in for the log's, and NAN for the others. */
    double overrides[HC_NUMERIC_SETTINGS];

    /* Called, if set, when a flush is whole and before the next counts. */
    void (*after_flush)(struct hc_watch *watch, void *context);
    void *context;

    struct hc_restacker *restacker;
    guint64 size_after_summing;
    guint64 size_after_sweep;
    guint64 load_since_ns;
    guint64 cpu_before_ns;
};

/* The way to a watched process's own settings. */
struct hc_steering {
    bool (*set)(void *context, enum hc_setting_id id, double value, GError **error);
    void (*refresh)(void *context, struct hc_watch *watch); /* its overrides and `is_paused` */
    void *context;
};

/* Takes over the tail. */
void hc_watch_init(struct hc_watch *watch, struct hc_tail *tail, const char *name,
                   struct hc_lens lens);
void hc_watch_clear(struct hc_watch *watch);

/* Takes in some of what is ready. A file that a new run has taken over is read from its start. */
enum hc_flow hc_watch_read(struct hc_watch *watch, GError **error);

void hc_watch_update_heat(struct hc_watch *watch);

/* Forgets all but the overrides, and reads again. Returns false if the log is no file. */
bool hc_watch_restart(struct hc_watch *watch);

double hc_watch_setting(const struct hc_watch *watch, enum hc_setting_id id);
