/* tracks.h - each function's heat, and its recent history, from the flushes of a log. */
#pragma once

#include "base/ledger.h"
#include "model/profile/profile.h"

enum { HC_HISTORY_STEPS = 40, HC_HISTORY_STEP_NS = 250000000 };

/* One function, with the copies that a compiler or a JIT made of it. */
struct hc_track {
    struct hc_account account;
    float history[HC_HISTORY_STEPS]; /* a ring of shares; see hc_tracks_past() */
    int steps_to_stay_warm;          /* above 0 just while it is in `warm` */
    guint64 triggers;
    guint64 last_trigger_ns;
    double next_charge; /* for hc_tracks_adopt_snapshot() */
};

/* The rows of one flush, or of as much of it as has come, with the settings of their time. */
struct hc_flushed_rows {
    GArray *rows;
    double halflife;
    double parent2;
};

struct hc_listed_charge {
    const struct hc_object *object;
    double ticks;
};

/* The run's own charges. It may list only the hottest. */
struct hc_charge_snapshot {
    GArray *listed;
    double total;
};

struct hc_tracks {
    struct hc_ledger ledger;
    GHashTable *by_source; /* owns them */
    GPtrArray *by_index;   /* of objects */
    GPtrArray *warm;       /* those with any heat or history, so that a step need not visit all */
    guint64 step;
};

void hc_tracks_init(struct hc_tracks *tracks);
void hc_tracks_clear(struct hc_tracks *tracks);

struct hc_track *hc_track_of(struct hc_tracks *tracks, const struct hc_object *object);

/* How many half-lives the rows take. */
double hc_flushed_rows_halvings(const struct hc_flushed_rows *flushed);

void hc_tracks_charge(struct hc_tracks *tracks, const struct hc_flushed_rows *flushed);

/* The charges of a window that has them. The caller frees `listed`. */
struct hc_charge_snapshot hc_charge_snapshot_of(const struct hc_window *window);

/* Takes the charges of a snapshot, whose writer saw the samples' order, and any reset. */
void hc_tracks_adopt_snapshot(struct hc_tracks *tracks, const struct hc_charge_snapshot *snapshot);

/* The shares of now become the history up to `time_ns`. */
void hc_tracks_advance(struct hc_tracks *tracks, guint64 time_ns);

/* The share of so many steps ago, from 0 for now to HC_HISTORY_STEPS. */
double hc_tracks_past(const struct hc_tracks *tracks, const struct hc_track *track, guint steps);
