/* load_fields.h - reads an op's fields, and the ids in them. A fault is left in the loader. */
#pragma once

#include "model/profile/loader.h"

#include <string.h>

static inline guint32 hc_load_u32(struct hc_loader *loader)
{
    return hc_next_number(&loader->arguments, G_MAXUINT32);
}

/* A count or a time. Two of these can be added without wrapping. */
static inline guint64 hc_load_amount(struct hc_loader *loader)
{
    return hc_next_number(&loader->arguments, G_MAXINT64);
}

static inline const char *hc_load_text(struct hc_loader *loader)
{
    return hc_next_text(&loader->arguments);
}

static inline guint64 hc_load_option(struct hc_loader *loader, const char *key, guint64 most)
{
    const char *text = hc_option(&loader->arguments, key, NULL);
    return text ? hc_parse_number(&loader->arguments, text, most) : 0;
}

static inline bool hc_load_has_failed(const struct hc_loader *loader)
{
    return loader->arguments.error != NULL;
}

static inline bool hc_load_is_node_in_order(const struct hc_loader *loader, guint32 id)
{
    return id >= 1 && id <= loader->nodes_in_order->len;
}

static inline void *hc_load_find(struct hc_loader *loader, enum hc_entry_kind kind, guint32 id)
{
    if (kind == HC_NODES && hc_load_is_node_in_order(loader, id))
        return loader->nodes_in_order->pdata[id - 1];
    void *found = g_hash_table_lookup(loader->ids[kind], GUINT_TO_POINTER(id));
    if (!found)
        hc_arguments_refuse(&loader->arguments, HC_LOG_ERROR_DAMAGED, "%s %u was never defined",
                            hc_entry_kind_names[kind], id);
    return found;
}

static inline void *hc_load_find_unless_0(struct hc_loader *loader, enum hc_entry_kind kind,
                                          guint32 id)
{
    return id ? hc_load_find(loader, kind, id) : NULL;
}

static inline void *hc_load_find_option(struct hc_loader *loader, enum hc_entry_kind kind,
                                        const char *key)
{
    return hc_load_find_unless_0(loader, kind, hc_load_option(loader, key, G_MAXUINT32));
}

static inline void hc_load_define(struct hc_loader *loader, enum hc_entry_kind kind, guint32 id,
                                  const void *entry)
{
    if (kind == HC_NODES && id == loader->nodes_in_order->len + 1)
        g_ptr_array_add(loader->nodes_in_order, (void *)entry);
    if (!g_hash_table_insert(loader->ids[kind], GUINT_TO_POINTER(id), (void *)entry))
        hc_arguments_refuse(&loader->arguments, HC_LOG_ERROR_DAMAGED, "%s %u is defined twice",
                            hc_entry_kind_names[kind], id);
}

static inline int hc_index_of_name(const char *name, const char *const *names, int count,
                                   int otherwise)
{
    for (int i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    return otherwise;
}
