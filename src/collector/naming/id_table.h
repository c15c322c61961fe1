/*
 * id_table.h - what a process has said of its registered objects or compile attempts, by id.
 *
 * The low half of an id is a place in the process's own table, which it uses again. So a new id in
 * a place says that the old one has ended, and this table is never much larger than the process's.
 * The ids that ended last stay, for the samples that were already on their way.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct hc_id_table {
    GHashTable *by_id;
    GHashTable *by_place;
    GQueue ended;
    GDestroyNotify free_value;
};

/* `free_value` may be NULL. */
void hc_id_table_init(struct hc_id_table *table, GDestroyNotify free_value);
void hc_id_table_clear(struct hc_id_table *table);

void hc_id_table_put(struct hc_id_table *table, uint64_t id, const void *value);

/* Returns NULL for an id that it does not have. */
void *hc_id_table_get(const struct hc_id_table *table, uint64_t id);

void hc_id_table_visit(const struct hc_id_table *table, GFunc visit, void *context);
