#include "collector/naming/id_table.h"

enum { MOST_ENDED = 256 };

struct item {
    uint64_t id;
    void *value;
};

/* GLib's own hashes keep only the low half, which many ids share. */
static guint hash_id(const void *id)
{
    return *(const uint64_t *)id * 0x9e3779b97f4a7c15 >> 32;
}

void hc_id_table_init(struct hc_id_table *table, GDestroyNotify free_value)
{
    *table = (struct hc_id_table){g_hash_table_new_full(hash_id, g_int64_equal, g_free, NULL),
                                  g_hash_table_new(NULL, NULL), G_QUEUE_INIT, free_value};
}

static void free_value(void *value, void *context)
{
    const struct hc_id_table *table = context;

    if (table->free_value)
        table->free_value(value);
}

void hc_id_table_clear(struct hc_id_table *table)
{
    hc_id_table_visit(table, free_value, table);
    g_hash_table_unref(table->by_id);
    g_hash_table_unref(table->by_place);
    g_queue_clear(&table->ended);
}

static void end_item(struct hc_id_table *table, struct item *item)
{
    g_queue_push_tail(&table->ended, item);
    if (table->ended.length <= MOST_ENDED)
        return;

    struct item *oldest = g_queue_pop_head(&table->ended);
    free_value(oldest->value, table);
    g_hash_table_remove(table->by_id, oldest);
}

void hc_id_table_put(struct hc_id_table *table, uint64_t id, const void *value)
{
    struct item *item = g_hash_table_lookup(table->by_id, &id);

    if (item) {
        free_value(item->value, table);
    } else {
        void *place = GUINT_TO_POINTER((uint32_t)id);
        struct item *earlier = g_hash_table_lookup(table->by_place, place);

        item = g_new(struct item, 1);
        item->id = id;
        g_hash_table_add(table->by_id, item);
        /* Two threads can describe a place's ids out of order; the high half counts its uses. */
        bool is_latest = !earlier || earlier->id < id;
        if (is_latest)
            g_hash_table_insert(table->by_place, place, item);
        if (earlier)
            end_item(table, is_latest ? earlier : item);
    }
    item->value = (void *)value;
}

void *hc_id_table_get(const struct hc_id_table *table, uint64_t id)
{
    const struct item *item = g_hash_table_lookup(table->by_id, &id);

    return item ? item->value : NULL;
}

void hc_id_table_visit(const struct hc_id_table *table, GFunc visit, void *context)
{
    GHashTableIter items;

    g_hash_table_iter_init(&items, table->by_id);
    for (void *item; g_hash_table_iter_next(&items, &item, NULL);)
        visit(((struct item *)item)->value, context);
}
