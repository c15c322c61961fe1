#include "views/diff/pairs.h"

#include "views/shared/functions.h"
#include "views/shared/modules.h"

#include <string.h>

enum { KEYS = 4 };

/* A module or a function of one run. Items pair off on the first of their keys that is unique. */
struct pair_item {
    char *keys[KEYS]; /* NULL where it has no such key */
    enum hc_side side;
    struct pair_item *partner;

    const struct hc_module *module;
    guint number; /* of a module, or of a function's pair; its partner has the same */

    const struct hc_object *object;
    struct hc_tally tally;
    bool pooled;
};

struct holders {
    struct pair_item *last[HC_SIDES];
    guint count[HC_SIDES];
};

static void free_item(void *pointer)
{
    struct pair_item *item = pointer;

    for (int i = 0; i < KEYS; i++)
        g_free(item->keys[i]);
    g_free(item);
}

static void pair_off_by_key(GPtrArray *items, int key)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);

    for (guint i = 0; i < items->len; i++) {
        struct pair_item *item = items->pdata[i];

        if (item->partner || !item->keys[key])
            continue;

        struct holders *holders = g_hash_table_lookup(by_key, item->keys[key]);
        if (!holders) {
            holders = g_new0(struct holders, 1);
            g_hash_table_insert(by_key, item->keys[key], holders);
        }
        holders->last[item->side] = item;
        holders->count[item->side]++;
    }

    GHashTableIter iterator;
    void *value = NULL;
    g_hash_table_iter_init(&iterator, by_key);
    while (g_hash_table_iter_next(&iterator, NULL, &value)) {
        struct holders *holders = value;

        if (holders->count[HC_OLD] == 1 && holders->count[HC_NEW] == 1) {
            holders->last[HC_OLD]->partner = holders->last[HC_NEW];
            holders->last[HC_NEW]->partner = holders->last[HC_OLD];
        }
    }
}

static void pair_off(GPtrArray *items)
{
    for (int key = 0; key < KEYS; key++)
        pair_off_by_key(items, key);
}

/* Keys are made of hashes, which are short and can be joined whatever bytes a name holds. */
static char *digest(const char *text, gssize length)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, length);
}

static struct pair_item *new_module_item(const struct hc_module *module, enum hc_side side)
{
    const char *library_suffix = hc_library_suffix(module);
    struct pair_item item = {.side = side, .module = module};

    item.keys[0] = *module->build_id ? digest(module->build_id, -1) : NULL;
    item.keys[1] = digest(module->name, -1);
    item.keys[2] = digest(module->name, library_suffix ? library_suffix - module->name : -1);
    /* The one program that is left on each side is the same program under another name. */
    item.keys[3] = hc_is_program(module) ? g_strdup("") : NULL;
    return g_memdup2(&item, sizeof item);
}

/* Old items come first, so each is numbered before its partner. */
static void number_modules(GPtrArray *modules)
{
    for (guint i = 0; i < modules->len; i++) {
        struct pair_item *item = modules->pdata[i];

        item->number = item->side == HC_NEW && item->partner ? item->partner->number : i + 1;
    }
}

/* What follows the module in a name that was made from it, such as "+0x1a40"; or NULL. */
static const char *made_up_suffix(const struct hc_object *object)
{
    if (!object->module || !g_str_has_prefix(object->name, object->module->name))
        return NULL;

    const char *suffix = object->name + strlen(object->module->name);
    bool made_up =
        g_str_has_prefix(suffix, "+0x") || g_str_equal(suffix, "+?") || g_str_equal(suffix, "@plt");
    return made_up ? suffix : NULL;
}

/* A VM may call an anonymous function "folder/file:line". */
static const char *name_without_folder(const struct hc_object *object)
{
    const char *slash = strrchr(object->file, '/');

    if (!slash || !g_str_has_prefix(object->name, object->file))
        return object->name;
    return object->name + (slash + 1 - object->file);
}

/* With no build id, nothing shows that a file is unchanged. */
static bool was_rebuilt(const struct pair_item *module)
{
    return module->partner &&
           (!*module->module->build_id ||
            !g_str_equal(module->module->build_id, module->partner->module->build_id));
}

static struct pair_item *new_function_item(const struct hc_object *object,
                                           const struct pair_item *module, enum hc_side side)
{
    const char *suffix = module ? made_up_suffix(object) : NULL;
    guint number = module ? module->number : 0;
    struct pair_item item = {.side = side, .object = object};

    if (suffix) {
        item.pooled = suffix[0] == '+' && was_rebuilt(module);

        g_autofree char *place = digest(item.pooled ? "" : suffix, -1);
        item.keys[0] = g_strdup_printf("in %u %s", number, place);
        return g_memdup2(&item, sizeof item);
    }

    g_autofree char *file_name = g_path_get_basename(object->file);
    g_autofree char *file = digest(file_name, -1);
    g_autofree char *name = digest(name_without_folder(object), -1);
    item.keys[3] = g_strdup_printf("%d %s", object->kind, name);
    if (object->is_script) { /* many packages have a file of one name */
        g_autofree char *path = digest(hc_script_file(object), -1);

        item.keys[1] = g_strdup_printf("%s %s", item.keys[3], file);
        item.keys[0] = g_strdup_printf("%s %s", item.keys[1], path);
        return g_memdup2(&item, sizeof item);
    }
    item.keys[2] = g_strdup_printf("%s %s", item.keys[3], file);
    item.keys[1] = g_strdup_printf("%s %u", item.keys[3], number);
    item.keys[0] = g_strdup_printf("%s %u", item.keys[2], number);
    return g_memdup2(&item, sizeof item);
}

/*
 * Functions with the same first key become one item: lines and addresses move with any edit.
 * Returns a new array that gives each function's item, by the index of its object.
 */
static struct pair_item **add_functions(GPtrArray *items, const struct hc_profile *profile,
                                        const GPtrArray *modules, guint first_module,
                                        enum hc_side side)
{
    g_autoptr(GArray) functions = hc_functions_of(profile);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    struct pair_item **item_of = g_new0(struct pair_item *, profile->catalog->objects->len);

    for (guint i = 0; i < functions->len; i++) {
        const struct hc_function *function = &g_array_index(functions, struct hc_function, i);
        const struct hc_module *module = function->object->module;
        struct pair_item *item = new_function_item(
            function->object, module ? modules->pdata[first_module + module->index] : NULL, side);
        struct pair_item *namesake = g_hash_table_lookup(by_key, item->keys[0]);

        item_of[function->object->index] = namesake ?: item;
        if (namesake) {
            hc_weight_add(&namesake->tally.self, function->tally.self);
            namesake->tally.total = namesake->tally.self;
            hc_waited_add(&namesake->tally.waited, &function->tally.waited);
            free_item(item);
        } else {
            item->tally = function->tally;
            g_hash_table_insert(by_key, item->keys[0], item);
            g_ptr_array_add(items, item);
        }
    }
    return item_of;
}

static void put_in_pair(struct hc_pair *pair, struct pair_item *item)
{
    item->number = pair->number;
    pair->objects[item->side] = item->object;
    pair->self[item->side] = item->tally.self;
    pair->tallies[item->side] = item->tally;
    pair->pooled = item->pooled;
}

static guint *numbers_by_object(const struct hc_profile *profile, struct pair_item *const *item_of)
{
    guint *numbers = hc_functions_by_object(profile);

    for (guint i = 0; i < profile->catalog->objects->len; i++)
        numbers[i] = item_of[numbers[i]] ? item_of[numbers[i]]->number : 0;
    return numbers;
}

struct hc_pairing hc_pairing_of(const struct hc_profile *const profiles[HC_SIDES])
{
    g_autoptr(GPtrArray) modules = g_ptr_array_new_with_free_func(free_item);
    g_autoptr(GPtrArray) functions = g_ptr_array_new_with_free_func(free_item);
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(struct hc_pair));

    for (enum hc_side side = HC_OLD; side < HC_SIDES; side++)
        for (guint i = 0; i < profiles[side]->catalog->modules->len; i++)
            g_ptr_array_add(modules,
                            new_module_item(profiles[side]->catalog->modules->pdata[i], side));
    pair_off(modules);
    number_modules(modules);

    g_autofree struct pair_item **old_items =
        add_functions(functions, profiles[HC_OLD], modules, 0, HC_OLD);
    g_autofree struct pair_item **new_items = add_functions(
        functions, profiles[HC_NEW], modules, profiles[HC_OLD]->catalog->modules->len, HC_NEW);
    pair_off(functions);

    for (guint i = 0; i < functions->len; i++) {
        struct pair_item *item = functions->pdata[i];
        struct hc_pair pair = {.number = pairs->len};

        if (item->side == HC_NEW && item->partner)
            continue;
        put_in_pair(&pair, item);
        if (item->partner)
            put_in_pair(&pair, item->partner);
        g_array_append_val(pairs, pair);
    }
    return (struct hc_pairing){pairs,
                               {numbers_by_object(profiles[HC_OLD], old_items),
                                numbers_by_object(profiles[HC_NEW], new_items)}};
}

void hc_pairing_clear(struct hc_pairing *pairing)
{
    g_array_unref(pairing->pairs);
    g_free(pairing->numbers[HC_OLD]);
    g_free(pairing->numbers[HC_NEW]);
}
