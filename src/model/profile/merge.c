/* merge.c - pairs each of a log's objects with at most one earlier namesake. */
#include "model/profile/merge.h"

#include <string.h>

/* How far to look among namesakes for one at the same address; it bounds a hostile log's cost. */
enum { MOST_NAMESAKES_TRIED = 256 };

struct hc_merge {
    struct hc_catalog *catalog;
    GHashTable *unpaired; /* an object stands for its namesakes, and gives a queue of them */
    bool has_listed;
};

static const char *module_name(const struct hc_object *object)
{
    return object->module ? object->module->name : "";
}

static guint hash_namesake(gconstpointer item)
{
    const struct hc_object *object = item;
    return g_str_hash(object->name) * 31 + g_str_hash(object->file) * 7 +
           g_str_hash(module_name(object)) + object->line;
}

static gboolean are_namesakes(gconstpointer one, gconstpointer other)
{
    const struct hc_object *first = one;
    const struct hc_object *second = other;
    return first->kind == second->kind && first->is_script == second->is_script &&
           first->line == second->line && strcmp(first->name, second->name) == 0 &&
           strcmp(first->file, second->file) == 0 &&
           strcmp(module_name(first), module_name(second)) == 0;
}

struct hc_merge *hc_merge_new(struct hc_catalog *catalog)
{
    struct hc_merge merge = {
        .catalog = catalog,
        .unpaired =
            g_hash_table_new_full(hash_namesake, are_namesakes, NULL, (GDestroyNotify)g_queue_free),
    };
    return g_memdup2(&merge, sizeof merge);
}

/* Not before it is needed: the thousands of rotated logs of one run need no pairing. */
static void list_earlier_objects(struct hc_merge *merge)
{
    merge->has_listed = true;
    for (guint i = 0; i < merge->catalog->objects->len; i++) {
        struct hc_object *object = merge->catalog->objects->pdata[i];
        GQueue *namesakes = g_hash_table_lookup(merge->unpaired, object);
        if (!namesakes) {
            namesakes = g_queue_new();
            g_hash_table_insert(merge->unpaired, object, namesakes);
        }
        g_queue_push_tail(namesakes, object);
    }
}

void hc_merge_free(struct hc_merge *merge)
{
    g_hash_table_unref(merge->unpaired);
    g_free(merge);
}

bool hc_merge_keeps_addresses(const struct hc_object *merged, const struct hc_object *like)
{
    const struct hc_module *one = merged->module;
    const struct hc_module *other = like->module;

    if (!one || !other)
        return one == other;
    return merged->start == like->start && one->build_id == other->build_id &&
           one->code_crc == other->code_crc;
}

const struct hc_object *hc_merge_object(struct hc_merge *merge, const struct hc_object *like)
{
    if (!merge->has_listed)
        list_earlier_objects(merge);

    GQueue *namesakes = g_hash_table_lookup(merge->unpaired, like);
    if (!namesakes || !namesakes->head)
        return hc_catalog_object(merge->catalog, like);

    GList *link = namesakes->head;
    for (guint place = 0; link && place < MOST_NAMESAKES_TRIED; place++, link = link->next)
        if (((const struct hc_object *)link->data)->start == like->start)
            return g_queue_pop_nth(namesakes, place);
    return g_queue_pop_head(namesakes);
}
