#include "views/html/function_list.h"

#include "views/export/formats.h"
#include "views/html/html.h"
#include "views/shared/cells.h"
#include "views/shared/functions.h"

struct hc_function_list hc_function_list_new(void)
{
    return (struct hc_function_list){
        .all = json_pack("[{ss ss}]", "name", "all", "kind", "all"),
        .places = g_hash_table_new(NULL, NULL),
        .stand_ins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
}

void hc_function_list_clear(struct hc_function_list *list)
{
    json_decref(list->all);
    g_free(list->function_of);
    g_hash_table_unref(list->places);
    g_hash_table_unref(list->stand_ins);
}

void hc_function_list_update(struct hc_function_list *list, const struct hc_profile *profile)
{
    g_free(list->function_of);
    list->function_of = hc_functions_by_object(profile);
}

static json_t *name_of(const char *name)
{
    return hc_html_text(*name ? name : HC_NAME_MISSING);
}

static json_t *entry_of(const struct hc_object *object)
{
    const char *suffix = hc_function_suffix(object);
    g_autofree char *name = g_strconcat(object->name, suffix, NULL);

    return json_pack("{so so* ss so so sI}", "name", name_of(name), "plainName",
                     *suffix ? name_of(object->name) : NULL, "kind",
                     hc_object_kind_names[object->kind], "module",
                     hc_html_text(object->module ? object->module->name : ""), "file",
                     hc_html_text(object->file), "line", (json_int_t)object->line);
}

static void *key_of(const struct hc_function_list *list, const struct hc_object *object)
{
    return GUINT_TO_POINTER(list->function_of[object->index]);
}

guint hc_function_list_find(const struct hc_function_list *list, const struct hc_object *object)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(list->places, key_of(list, object)));
}

guint hc_function_list_add(struct hc_function_list *list, const struct hc_object *object)
{
    guint place = hc_function_list_find(list, object);

    if (place)
        return place;
    place = json_array_size(list->all);
    g_hash_table_insert(list->places, key_of(list, object), GUINT_TO_POINTER(place));
    json_array_append_new(list->all, entry_of(object));
    return place;
}

guint hc_function_list_add_stand_in(struct hc_function_list *list, const char *name,
                                    const char *kind)
{
    g_autofree char *key = g_strconcat(kind, " ", name, NULL);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(list->stand_ins, key));

    if (place)
        return place;
    place = json_array_size(list->all);
    g_hash_table_insert(list->stand_ins, g_steal_pointer(&key), GUINT_TO_POINTER(place));
    json_array_append_new(list->all, json_pack("{so ss}", "name", name_of(name), "kind", kind));
    return place;
}
