#include "views/top/tracks.h"

#include "views/shared/functions.h"

static const double LEAST_WARM_SHARE = 1e-4;

static GHashTable *new_table(void)
{
    return g_hash_table_new_full(hc_function_hash, hc_function_equal, NULL, g_free);
}

void hc_tracks_init(struct hc_tracks *tracks)
{
    *tracks = (struct hc_tracks){.by_source = new_table()};
}

void hc_tracks_clear(struct hc_tracks *tracks)
{
    g_hash_table_unref(tracks->by_source);
}

const struct hc_track *hc_track_of(const struct hc_tracks *tracks, const struct hc_object *object)
{
    static const struct hc_track empty;
    const struct hc_track *track = g_hash_table_lookup(tracks->by_source, hc_object_source(object));

    return track ? track : &empty;
}

static struct hc_track *find_or_add(struct hc_tracks *tracks, const struct hc_object *object)
{
    const struct hc_object *source = hc_object_source(object);
    struct hc_track *track = g_hash_table_lookup(tracks->by_source, source);

    if (!track) {
        track = g_new0(struct hc_track, 1);
        g_hash_table_insert(tracks->by_source, (void *)source, track);
    }
    return track;
}

void hc_tracks_add_trigger(struct hc_tracks *tracks, const struct hc_trigger *trigger)
{
    struct hc_track *track = find_or_add(tracks, trigger->object);

    track->has_fired = true;
    track->last_trigger_ns = MAX(track->last_trigger_ns, trigger->time_ns);
}

static void take_shares(struct hc_tracks *tracks, const struct hc_heat *heat,
                        const struct hc_catalog *catalog, double least_heat)
{
    g_autoptr(GArray) charges = hc_heat_charges(heat, catalog);
    GHashTableIter all;

    g_hash_table_iter_init(&all, tracks->by_source);
    for (void *track; g_hash_table_iter_next(&all, NULL, &track);)
        ((struct hc_track *)track)->heat = 0;
    for (guint i = 0; i < charges->len; i++) {
        const struct hc_charge *charge = &g_array_index(charges, struct hc_charge, i);

        if (charge->share >= least_heat)
            find_or_add(tracks, charge->object)->heat += charge->share;
    }
}

void hc_tracks_update(struct hc_tracks *tracks, const struct hc_heat *heat,
                      const struct hc_catalog *catalog)
{
    take_shares(tracks, heat, catalog, 0);
}

void hc_tracks_advance(struct hc_tracks *tracks, const struct hc_heat *heat,
                       const struct hc_catalog *catalog, guint64 time_ns)
{
    guint64 step = time_ns / HC_HISTORY_STEP_NS;

    if (step <= tracks->step)
        return;

    int steps = (int)MIN(step - tracks->step, HC_HISTORY_STEPS);
    GHashTableIter all;
    take_shares(tracks, heat, catalog, LEAST_WARM_SHARE);
    g_hash_table_iter_init(&all, tracks->by_source);
    for (void *value; g_hash_table_iter_next(&all, NULL, &value);) {
        struct hc_track *track = value;

        for (int ago = 1; ago <= steps; ago++)
            track->history[(step - ago) % HC_HISTORY_STEPS] = (float)track->heat;
        track->steps_to_stay_warm =
            track->heat > 0 ? HC_HISTORY_STEPS : MAX(track->steps_to_stay_warm - steps, 0);
        if (track->steps_to_stay_warm == 0 && !track->has_fired)
            g_hash_table_iter_remove(&all);
    }
    tracks->step = step;
}

double hc_tracks_past(const struct hc_tracks *tracks, const struct hc_track *track, guint steps)
{
    if (steps == 0)
        return track->heat;
    return steps > tracks->step ? 0 : track->history[(tracks->step - steps) % HC_HISTORY_STEPS];
}

void hc_tracks_keep(const struct hc_tracks *tracks, struct hc_sweep *sweep)
{
    GHashTableIter all;

    g_hash_table_iter_init(&all, tracks->by_source);
    for (void *source, *track; g_hash_table_iter_next(&all, &source, &track);)
        if (((const struct hc_track *)track)->steps_to_stay_warm > 0)
            hc_sweep_keep(sweep, HC_OBJECTS, source);
}

void hc_tracks_sweep(struct hc_tracks *tracks, const struct hc_catalog *catalog,
                     const struct hc_sweep *sweep)
{
    g_autoptr(GHashTable) old = tracks->by_source;

    tracks->by_source = new_table();
    for (guint i = 0; i < catalog->objects->len; i++) {
        void *track = NULL;

        if (hc_sweep_is_kept(sweep, HC_OBJECTS, i) &&
            g_hash_table_steal_extended(old, catalog->objects->pdata[i], NULL, &track))
            g_hash_table_insert(tracks->by_source, catalog->objects->pdata[i], track);
    }
}
