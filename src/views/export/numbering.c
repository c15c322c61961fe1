#include "views/export/numbering.h"

#include <string.h>

static guint hash_tuple(const void *key)
{
    const struct hc_tuple *tuple = key;
    guint64 hash = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(tuple->parts); i++)
        hash = (hash + tuple->parts[i]) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
    return hash >> 32;
}

static gboolean are_equal(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct hc_tuple)) == 0;
}

GHashTable *hc_numbering_new(void)
{
    return g_hash_table_new_full(hash_tuple, are_equal, g_free, NULL);
}

gboolean hc_numbering_add(GHashTable *numbering, struct hc_tuple tuple, guint *number)
{
    *number = GPOINTER_TO_UINT(g_hash_table_lookup(numbering, &tuple));
    if (*number)
        return FALSE;
    *number = g_hash_table_size(numbering) + 1;
    return g_hash_table_insert(numbering, g_memdup2(&tuple, sizeof tuple),
                               GUINT_TO_POINTER(*number));
}
