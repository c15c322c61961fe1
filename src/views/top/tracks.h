/* tracks.h - each function's recent shares of the heat, and its latest trigger. */
#pragma once

#include "model/profile/heat.h"

enum { HC_HISTORY_STEPS = 40, HC_HISTORY_STEP_NS = 250000000 };

/* One function, with the copies that a compiler or a JIT made of it. */
struct hc_track {
    double heat;
    float history[HC_HISTORY_STEPS]; /* a ring of shares; see hc_tracks_past() */
    int steps_to_stay_warm;
    bool has_fired;
    guint64 last_trigger_ns;
};

struct hc_tracks {
    GHashTable *by_source; /* owns them; a function with nothing to show has none */
    guint64 step;
};

void hc_tracks_init(struct hc_tracks *tracks);
void hc_tracks_clear(struct hc_tracks *tracks);

/* Never NULL. It lasts until the tracks next change. */
const struct hc_track *hc_track_of(const struct hc_tracks *tracks, const struct hc_object *object);

void hc_tracks_add_trigger(struct hc_tracks *tracks, const struct hc_trigger *trigger);

/* The heat's shares become the history up to `time_ns`. */
void hc_tracks_advance(struct hc_tracks *tracks, const struct hc_heat *heat,
                       const struct hc_catalog *catalog, guint64 time_ns);

/* The heat's shares become those of now. */
void hc_tracks_update(struct hc_tracks *tracks, const struct hc_heat *heat,
                      const struct hc_catalog *catalog);

/* The heat of so many steps ago, from 0 for now to HC_HISTORY_STEPS. */
double hc_tracks_past(const struct hc_tracks *tracks, const struct hc_track *track, guint steps);

/* Keeps the functions that have any history. */
void hc_tracks_keep(const struct hc_tracks *tracks, struct hc_sweep *sweep);

/* Lets go of the functions of which a traced sweep keeps no copy. */
void hc_tracks_sweep(struct hc_tracks *tracks, const struct hc_catalog *catalog,
                     const struct hc_sweep *sweep);
