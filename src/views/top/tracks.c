#include "views/top/tracks.h"

#include "views/shared/functions.h"

#include <math.h>

static const double NS_A_TICK = 1e6;
static const double LEAST_WARM_SHARE = 1e-4;

void hc_tracks_init(struct hc_tracks *tracks)
{
    *tracks = (struct hc_tracks){
        .by_source = g_hash_table_new_full(hc_function_hash, hc_function_equal, NULL, g_free),
        .by_index = g_ptr_array_new(),
        .warm = g_ptr_array_new(),
    };
    hc_ledger_init(&tracks->ledger);
    hc_ledger_set(&tracks->ledger, HC_HALFLIFE, 0); /* it decays a flush at a time instead */
}

void hc_tracks_clear(struct hc_tracks *tracks)
{
    g_hash_table_unref(tracks->by_source);
    g_ptr_array_unref(tracks->by_index);
    g_ptr_array_unref(tracks->warm);
}

struct hc_track *hc_track_of(struct hc_tracks *tracks, const struct hc_object *object)
{
    const struct hc_object *source = hc_object_source(object);

    if (object->index >= tracks->by_index->len)
        g_ptr_array_set_size(tracks->by_index, object->index + 1);

    struct hc_track *track = tracks->by_index->pdata[object->index];
    if (!track)
        track = g_hash_table_lookup(tracks->by_source, source);
    if (!track) {
        track = g_new0(struct hc_track, 1);
        g_hash_table_insert(tracks->by_source, (void *)source, track);
    }
    tracks->by_index->pdata[object->index] = track;
    return track;
}

static struct hc_track *warm_track_of(struct hc_tracks *tracks, const struct hc_object *object)
{
    struct hc_track *track = hc_track_of(tracks, object);

    if (track->steps_to_stay_warm <= 0)
        g_ptr_array_add(tracks->warm, track);
    track->steps_to_stay_warm = HC_HISTORY_STEPS;
    return track;
}

static double ticks_of(const struct hc_sample *row)
{
    return g_str_equal(row->node->object->name, HC_NAME_OUTSIDE)
               ? 0
               : (double)row->weight.cpu_ns / NS_A_TICK;
}

static void charge_stack(struct hc_tracks *tracks, const struct hc_node *node, double ticks)
{
    struct hc_account *accounts[HC_MOST_FRAMES];
    int reach = hc_ledger_reach(&tracks->ledger, MIN(node->depth, HC_MOST_FRAMES));

    for (int i = 0; i < reach; i++, node = node->parent)
        accounts[i] = &warm_track_of(tracks, node->object)->account;
    hc_ledger_charge(&tracks->ledger, accounts, reach, ticks);
}

double hc_flushed_rows_halvings(const struct hc_flushed_rows *flushed)
{
    double ticks = 0;

    for (guint i = 0; i < flushed->rows->len; i++)
        ticks += ticks_of(&g_array_index(flushed->rows, struct hc_sample, i));
    return flushed->halflife > 0 ? MIN(ticks / (1000 * flushed->halflife), G_MAXFLOAT) : 0;
}

/*
 * A flush has lost the order of its samples, and decay between its rows would favour the last. So
 * what came before decays once, and each row keeps what is left of time spread evenly through it.
 */
void hc_tracks_charge(struct hc_tracks *tracks, const struct hc_flushed_rows *flushed)
{
    struct hc_ledger *ledger = &tracks->ledger;
    double decay = M_LN2 * hc_flushed_rows_halvings(flushed);
    double kept = decay > 0 ? -expm1(-decay) / decay : 1;

    hc_ledger_set(ledger, HC_TOTAL, ledger->settings[HC_TOTAL] * exp(-decay));
    hc_ledger_set(ledger, HC_PARENT2, flushed->parent2);
    for (guint i = 0; i < flushed->rows->len; i++) {
        const struct hc_sample *row = &g_array_index(flushed->rows, struct hc_sample, i);

        charge_stack(tracks, row->node, ticks_of(row) * kept);
    }
}

static void charge_alone(struct hc_tracks *tracks, struct hc_account *account, double ticks)
{
    if (ticks > 0)
        hc_ledger_charge(&tracks->ledger, &account, 1, ticks);
}

struct hc_charge_snapshot hc_charge_snapshot_of(const struct hc_window *window)
{
    struct hc_charge_snapshot snapshot = {
        .listed = g_array_new(FALSE, FALSE, sizeof(struct hc_listed_charge))};

    for (guint i = 0; i < window->charges->len; i++) {
        const struct hc_charge *logged = &g_array_index(window->charges, struct hc_charge, i);
        struct hc_listed_charge charge = {logged->object,
                                          logged->charge / window->settings[HC_UNIT]};

        if (!(charge.ticks > 0 && logged->share > 0))
            continue;
        g_array_append_val(snapshot.listed, charge);
        if (snapshot.total == 0 || logged->share > LEAST_WARM_SHARE) /* the least have few digits */
            snapshot.total = charge.ticks / logged->share;
    }
    return snapshot;
}

/* Functions that are not listed keep their own charges, as far as those fit. */
void hc_tracks_adopt_snapshot(struct hc_tracks *tracks, const struct hc_charge_snapshot *snapshot)
{
    struct hc_account unowned = {0};
    double listed = 0;
    double others = 0;

    for (guint i = 0; i < snapshot->listed->len; i++) {
        struct hc_listed_charge charge =
            g_array_index(snapshot->listed, struct hc_listed_charge, i);

        warm_track_of(tracks, charge.object)->next_charge += charge.ticks;
        listed += charge.ticks;
    }
    for (guint i = 0; i < tracks->warm->len; i++) {
        struct hc_track *track = tracks->warm->pdata[i];

        if (track->next_charge == 0)
            others += hc_ledger_charge_of(&tracks->ledger, &track->account);
    }

    double room = MAX(snapshot->total - listed, 0);
    double scale = others > room ? room / others : 1;
    struct hc_ledger before = tracks->ledger;
    hc_ledger_reset(&tracks->ledger);
    for (guint i = 0; i < tracks->warm->len; i++) {
        struct hc_track *track = tracks->warm->pdata[i];

        charge_alone(tracks, &track->account,
                     track->next_charge > 0
                         ? track->next_charge
                         : scale * hc_ledger_charge_of(&before, &track->account));
        track->next_charge = 0;
    }
    charge_alone(tracks, &unowned, room - scale * others);
}

void hc_tracks_advance(struct hc_tracks *tracks, guint64 time_ns)
{
    guint64 step = time_ns / HC_HISTORY_STEP_NS;

    if (step <= tracks->step)
        return;

    int steps = (int)MIN(step - tracks->step, HC_HISTORY_STEPS);
    for (guint i = tracks->warm->len; i-- > 0;) {
        struct hc_track *track = tracks->warm->pdata[i];
        double share = hc_tracks_past(tracks, track, 0);
        bool is_warm = share >= LEAST_WARM_SHARE;

        for (int ago = 1; ago <= steps; ago++)
            track->history[(step - ago) % HC_HISTORY_STEPS] = is_warm ? (float)share : 0;
        track->steps_to_stay_warm = is_warm ? HC_HISTORY_STEPS : track->steps_to_stay_warm - steps;
        if (track->steps_to_stay_warm <= 0)
            g_ptr_array_remove_index_fast(tracks->warm, i);
    }
    tracks->step = step;
}

double hc_tracks_past(const struct hc_tracks *tracks, const struct hc_track *track, guint steps)
{
    if (steps == 0)
        return hc_ledger_share_of(&tracks->ledger, &track->account);
    return steps > tracks->step ? 0 : track->history[(tracks->step - steps) % HC_HISTORY_STEPS];
}
