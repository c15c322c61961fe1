#include "views/top/backlog.h"

enum {
    HALVINGS_TO_FORGET = 24,
    MOST_BYTES = 8 << 20, /* past which the oldest is charged, as when there is no decay */
};

static const guint64 HISTORY_NS = (HC_HISTORY_STEPS + 1ULL) * HC_HISTORY_STEP_NS;

/* It has rows or a snapshot. */
struct entry {
    guint64 time_ns;
    double halvings; /* the backlog's, once this was added */
    gsize bytes;
    struct hc_flushed_rows flushed;
    struct hc_charge_snapshot snapshot;
};

static GArray *array_of(const struct entry *entry)
{
    return entry->flushed.rows ?: entry->snapshot.listed;
}

static void drop(struct hc_backlog *backlog, struct entry *entry)
{
    backlog->bytes -= entry->bytes;
    g_array_unref(array_of(entry));
    g_free(entry);
}

static struct entry *take_oldest(struct hc_backlog *backlog)
{
    return g_queue_pop_head(&backlog->older) ?: g_queue_pop_head(&backlog->recent);
}

static void charge_oldest(struct hc_backlog *backlog)
{
    struct entry *entry = take_oldest(backlog);

    hc_tracks_advance(backlog->tracks, entry->time_ns);
    if (entry->flushed.rows)
        hc_tracks_charge(backlog->tracks, &entry->flushed);
    else
        hc_tracks_adopt_snapshot(backlog->tracks, &entry->snapshot);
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

static void add(struct hc_backlog *backlog, struct entry entry)
{
    GArray *array = array_of(&entry);

    entry.halvings = backlog->halvings;
    entry.bytes = sizeof entry + (gsize)array->len * g_array_get_element_size(array);
    backlog->bytes += entry.bytes;
    g_queue_push_tail(&backlog->recent, g_memdup2(&entry, sizeof entry));
    drop_what_has_decayed(backlog, entry.time_ns);
    while (backlog->bytes > MOST_BYTES)
        charge_oldest(backlog);
}

void hc_backlog_init(struct hc_backlog *backlog, struct hc_tracks *tracks)
{
    *backlog = (struct hc_backlog){.tracks = tracks};
}

void hc_backlog_clear(struct hc_backlog *backlog)
{
    while (backlog->bytes > 0)
        drop(backlog, take_oldest(backlog));
}

void hc_backlog_add_rows(struct hc_backlog *backlog, guint64 time_ns, struct hc_flushed_rows rows)
{
    double halvings = hc_flushed_rows_halvings(&rows);

    backlog->halvings += MIN(halvings, HALVINGS_TO_FORGET); /* so that the sum stays exact enough */
    add(backlog, (struct entry){time_ns, .flushed = rows});
}

void hc_backlog_add_snapshot(struct hc_backlog *backlog, guint64 time_ns,
                             struct hc_charge_snapshot snapshot)
{
    add(backlog, (struct entry){time_ns, .snapshot = snapshot});
}

void hc_backlog_charge(struct hc_backlog *backlog, guint64 time_ns)
{
    while (backlog->bytes > 0)
        charge_oldest(backlog);
    hc_tracks_advance(backlog->tracks, time_ns);
}
