#include "views/functions.h"

#include "profile/tally.h"

#include <string.h>

struct tally {
    struct hc_function function;
    struct tally *compiled; /* of the code compiled from this function, or NULL */
    GPtrArray *attempts;    /* borrowed */
    bool is_listed;
};

guint hc_function_hash(const void *key)
{
    const struct hc_object *object = key;

    if (object->line == 0)
        return object->index;
    return g_direct_hash(object->name) ^ g_direct_hash(object->file) * 31 ^ object->line;
}

gboolean hc_function_equal(const void *left, const void *right)
{
    const struct hc_object *a = left;
    const struct hc_object *b = right;

    return a == b || (a->line > 0 && a->line == b->line && a->name == b->name &&
                      a->file == b->file && a->module == b->module && a->kind == b->kind);
}

/* Gives each object a tally, which its copies share. */
static struct tally **assign_tallies(const struct hc_profile *profile, struct tally *tallies)
{
    g_autoptr(GHashTable) by_source = g_hash_table_new(hc_function_hash, hc_function_equal);
    struct tally **tally_of = g_new0(struct tally *, profile->objects->len);

    for (guint i = 0; i < profile->objects->len; i++) {
        struct hc_object *object = profile->objects->pdata[i];
        struct tally *origin = object->origin ? tally_of[object->origin->index] : NULL;

        tally_of[i] = origin ? origin->compiled : g_hash_table_lookup(by_source, object);
        if (!tally_of[i]) {
            tally_of[i] = &tallies[i];
            tallies[i].function.object = object;
            if (origin)
                origin->compiled = &tallies[i];
            else
                g_hash_table_insert(by_source, object, &tallies[i]);
        }
        tally_of[i]->function.share += object->share;
    }
    return tally_of;
}

static guint *group_nodes(const struct hc_profile *profile, struct tally **tally_of)
{
    guint *group_of = g_new(guint, profile->nodes->len);

    for (guint i = 0; i < profile->nodes->len; i++) {
        const struct hc_node *node = profile->nodes->pdata[i];

        group_of[i] = tally_of[node->object->index]->function.object->index;
    }
    return group_of;
}

guint *hc_functions_by_node(const struct hc_profile *profile)
{
    if (profile->objects->len == 0)
        return NULL;

    g_autofree struct tally *tallies = g_new0(struct tally, profile->objects->len);
    g_autofree struct tally **tally_of = assign_tallies(profile, tallies);
    return group_nodes(profile, tally_of);
}

static void add_triggers(const struct hc_profile *profile, struct tally **tally_of)
{
    for (guint i = 0; i < profile->triggers->len; i++) {
        const struct hc_trigger *trigger = &g_array_index(profile->triggers, struct hc_trigger, i);
        struct hc_function *function = &tally_of[trigger->object->index]->function;

        if (function->triggers++ == 0 || trigger->time_ns < function->first_trigger_ns)
            function->first_trigger_ns = trigger->time_ns;
    }
}

static int by_falling_time(const void *left, const void *right)
{
    const struct hc_function *a = left;
    const struct hc_function *b = right;

    if (a->self.cpu_ns != b->self.cpu_ns)
        return a->self.cpu_ns > b->self.cpu_ns ? -1 : 1;
    if (a->total.cpu_ns != b->total.cpu_ns)
        return a->total.cpu_ns > b->total.cpu_ns ? -1 : 1;
    return strcmp(a->object->name, b->object->name);
}

/* Fills `tallies`, and returns a new array that gives each object's. */
static struct tally **count(const struct hc_profile *profile, const GArray *rows,
                            struct tally *tallies)
{
    struct tally **tally_of = assign_tallies(profile, tallies);
    g_autofree guint *group_of = group_nodes(profile, tally_of);
    g_autofree struct hc_tally *sums =
        hc_tally_groups(profile, rows, group_of, profile->objects->len);

    for (guint i = 0; i < profile->objects->len; i++) {
        tallies[i].function.self = sums[i].self;
        tallies[i].function.total = sums[i].total;
    }
    add_triggers(profile, tally_of);
    return tally_of;
}

GArray *hc_functions_of(const struct hc_profile *profile, const GArray *rows)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(struct hc_function));

    if (profile->objects->len == 0)
        return functions;

    g_autofree struct tally *tallies = g_new0(struct tally, profile->objects->len);
    g_autofree struct tally **tally_of = count(profile, rows, tallies);
    for (guint i = 0; i < profile->objects->len; i++) {
        struct hc_function function = tallies[i].function;

        if (hc_weight_is_zero(function.total) && !function.triggers)
            continue;

        const struct hc_function *source =
            &tally_of[hc_object_source(function.object)->index]->function;
        function.share = source->share;
        function.triggers = source->triggers;
        function.first_trigger_ns = source->first_trigger_ns;
        g_array_append_val(functions, function);
    }
    g_array_sort(functions, by_falling_time);
    for (guint i = 0; i < functions->len; i++) {
        struct hc_function *function = &g_array_index(functions, struct hc_function, i);
        struct tally *source = tally_of[hc_object_source(function->object)->index];

        function->repeats = source->is_listed;
        source->is_listed = true;
    }
    return functions;
}

static int by_falling_time_of_both(const void *left, const void *right)
{
    const struct hc_compiled_function *a = left;
    const struct hc_compiled_function *b = right;
    struct hc_function sums[] = {a->source, b->source};

    hc_weight_add(&sums[0].self, a->compiled);
    hc_weight_add(&sums[1].self, b->compiled);
    return by_falling_time(&sums[0], &sums[1]);
}

static void clear_compiled_function(void *function)
{
    g_ptr_array_unref(((struct hc_compiled_function *)function)->attempts);
}

GArray *hc_compiled_functions_of(const struct hc_profile *profile)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(struct hc_compiled_function));

    g_array_set_clear_func(functions, clear_compiled_function);
    if (profile->compiles->len == 0 || profile->objects->len == 0)
        return functions;

    g_autofree struct tally *tallies = g_new0(struct tally, profile->objects->len);
    g_autofree struct tally **tally_of = count(profile, profile->rows, tallies);
    for (guint i = 0; i < profile->compiles->len; i++) {
        struct hc_compile *compile = profile->compiles->pdata[i];
        struct tally *tally = tally_of[compile->object->index];

        if (!tally->attempts) {
            struct hc_compiled_function function = {.source = tally->function,
                                                    .attempts = g_ptr_array_new()};

            if (tally->compiled)
                function.compiled = tally->compiled->function.self;
            tally->attempts = function.attempts;
            g_array_append_val(functions, function);
        }
        g_ptr_array_add(tally->attempts, compile);
    }
    g_array_sort(functions, by_falling_time_of_both);
    return functions;
}
