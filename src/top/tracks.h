/* tracks.h - each function's heat, and its recent history, from the flushes of a log. */
#pragma once

#include "core/ledger.h"
#include "profile/profile.h"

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

/* Charges the rows of one flush. */
void hc_tracks_charge(struct hc_tracks *tracks, const struct hc_row *rows, guint count,
                      double halflife, double parent2);

/* Takes the charges of the profile's snapshot, whose writer saw the samples' order, and resets. */
void hc_tracks_adopt_snapshot(struct hc_tracks *tracks, const struct hc_profile *profile);

/* The shares of now become the history up to `time_ns`. */
void hc_tracks_advance(struct hc_tracks *tracks, guint64 time_ns);

/* The share of so many steps ago, from 0 for now to HC_HISTORY_STEPS. */
double hc_tracks_past(const struct hc_tracks *tracks, const struct hc_track *track, guint steps);
