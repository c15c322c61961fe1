#include "views/top/backlog.h"

enum {
    HALVINGS_TO_FORGET = 24,
    MOST_BYTES = 8 << 20, /* past which the oldest is charged, as when there is no decay */
};

static const guint64 HISTORY_NS = (HC_HISTORY_STEPS + 1ULL) * HC_HISTORY_STEP_NS;

/* What heat needs of one window. */
struct entry {
    guint64 time_ns;
    double halvings; /* the backlog's, once this was added */
    double halflife, parent2, unit, frames;
    bool is_restacked;
    GArray *samples;
    GArray *charges; /* or NULL */
};

static gsize bytes_of(const struct entry *entry)
{
    return sizeof *entry + entry->samples->len * sizeof(struct hc_sample) +
           (entry->charges ? entry->charges->len * sizeof(struct hc_charge) : 0);
}

static void drop(struct hc_backlog *backlog, struct entry *entry)
{
    backlog->bytes -= bytes_of(entry);
    g_array_unref(entry->samples);
    g_clear_pointer(&entry->charges, g_array_unref);
    g_free(entry);
}

static struct entry *take_oldest(struct hc_backlog *backlog)
{
    return g_queue_pop_head(&backlog->older) ?: g_queue_pop_head(&backlog->recent);
}

static void charge_oldest(struct hc_backlog *backlog)
{
    struct hc_heat *heat = &backlog->heat;
    bool is_in_history = g_queue_is_empty(&backlog->older);
    struct entry *entry = take_oldest(backlog);

    if (is_in_history)
        hc_tracks_advance(backlog->tracks, heat, backlog->catalog, entry->time_ns);
    hc_ledger_set(&heat->ledger, HC_HALFLIFE, entry->halflife);
    hc_ledger_set(&heat->ledger, HC_PARENT2, entry->parent2);
    hc_ledger_set(&heat->ledger, HC_FRAMES, entry->frames);
    heat->charges_every_frame = entry->is_restacked;
    hc_heat_charge_together(heat, backlog->catalog, entry->samples);
    if (entry->charges)
        hc_heat_adopt(heat, backlog->catalog, entry->charges, entry->unit);
    drop(backlog, entry);
}

static const struct entry *first_of(GQueue *queue)
{
    return g_queue_peek_head(queue);
}

static void drop_what_has_decayed(struct hc_backlog *backlog, guint64 now_ns)
{
    while (now_ns - first_of(&backlog->recent)->time_ns > HISTORY_NS) {
        struct entry *aged = g_queue_pop_head(&backlog->recent);

        g_queue_push_tail(&backlog->older, aged);
        while (aged->halvings - first_of(&backlog->older)->halvings >= HALVINGS_TO_FORGET)
            drop(backlog, g_queue_pop_head(&backlog->older));
    }
}

void hc_backlog_init(struct hc_backlog *backlog, const struct hc_catalog *catalog,
                     struct hc_tracks *tracks)
{
    *backlog = (struct hc_backlog){.catalog = catalog, .tracks = tracks};
    hc_heat_init(&backlog->heat);
}

void hc_backlog_clear(struct hc_backlog *backlog)
{
    while (backlog->bytes > 0)
        drop(backlog, take_oldest(backlog));
    hc_heat_clear(&backlog->heat);
}

void hc_backlog_add(struct hc_backlog *backlog, guint64 time_ns, const struct hc_window *window,
                    double halflife, struct hc_restacker *restacker)
{
    bool has_charges = !restacker && window->charges && halflife == window->settings[HC_HALFLIFE];

    if (window->samples->len == 0 && !has_charges)
        return;

    /* The limit keeps the sum exact enough. */
    backlog->halvings += MIN(hc_heat_halvings(window->samples, halflife), HALVINGS_TO_FORGET);
    struct entry entry = {
        .time_ns = time_ns,
        .halvings = backlog->halvings,
        .halflife = halflife,
        .parent2 = window->settings[HC_PARENT2],
        .unit = window->settings[HC_UNIT],
        .frames = window->settings[HC_FRAMES],
        .is_restacked = restacker != NULL,
        .samples = g_array_copy(window->samples),
        .charges = has_charges ? g_array_copy(window->charges) : NULL,
    };
    if (restacker)
        hc_restack(restacker, entry.samples);
    backlog->bytes += bytes_of(&entry);
    g_queue_push_tail(&backlog->recent, g_memdup2(&entry, sizeof entry));
    drop_what_has_decayed(backlog, time_ns);
    while (backlog->bytes > MOST_BYTES)
        charge_oldest(backlog);
}

void hc_backlog_charge(struct hc_backlog *backlog, guint64 time_ns)
{
    while (backlog->bytes > 0)
        charge_oldest(backlog);
    hc_tracks_advance(backlog->tracks, &backlog->heat, backlog->catalog, time_ns);
    hc_tracks_update(backlog->tracks, &backlog->heat, backlog->catalog);
}

static void keep_entry(void *data, void *sweep)
{
    const struct entry *entry = data;

    for (guint i = 0; i < entry->samples->len; i++)
        hc_sweep_keep(sweep, HC_NODES, g_array_index(entry->samples, struct hc_sample, i).node);
    for (guint i = 0; entry->charges && i < entry->charges->len; i++)
        hc_sweep_keep(sweep, HC_OBJECTS, g_array_index(entry->charges, struct hc_charge, i).object);
}

void hc_backlog_keep(struct hc_backlog *backlog, struct hc_sweep *sweep)
{
    g_queue_foreach(&backlog->older, keep_entry, sweep);
    g_queue_foreach(&backlog->recent, keep_entry, sweep);
}
