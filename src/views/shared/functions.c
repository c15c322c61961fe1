#include "views/shared/functions.h"

#include "model/profile/frame_roles.h"

#include <string.h>

/* Arrays by the index of an object. A function's figures are at that of its first copy. */
struct census {
    guint *function_of;
    struct hc_function *functions;
    struct hc_tally *compiled; /* of the code compiled from each function */
};

guint hc_function_hash(const void *key)
{
    const struct hc_object *object = key;

    if (object->line == 0)
        return g_direct_hash(object);
    return g_direct_hash(object->name) ^ g_direct_hash(object->file) * 31 ^ object->line;
}

gboolean hc_function_equal(const void *left, const void *right)
{
    const struct hc_object *a = left;
    const struct hc_object *b = right;

    return a == b || (a->line > 0 && a->line == b->line && a->name == b->name &&
                      a->file == b->file && a->module == b->module && a->kind == b->kind);
}

guint *hc_functions_by_object(const struct hc_profile *profile)
{
    g_autoptr(GHashTable) sources = g_hash_table_new(hc_function_hash, hc_function_equal);
    g_autofree const struct hc_object **first_compiled =
        g_new0(const struct hc_object *, profile->catalog->objects->len);
    guint *function_of = g_new0(guint, profile->catalog->objects->len);

    for (guint i = 0; i < profile->catalog->objects->len; i++) {
        const struct hc_object *object = profile->catalog->objects->pdata[i];
        guint origin = object->origin ? function_of[object->origin->index] : 0;
        const struct hc_object *first =
            object->origin ? first_compiled[origin] : g_hash_table_lookup(sources, object);

        function_of[i] = first ? first->index : i;
        if (!first && object->origin)
            first_compiled[origin] = object;
        else if (!first)
            g_hash_table_add(sources, (void *)object);
    }
    return function_of;
}

static guint *group_nodes(const struct hc_profile *profile, const guint *function_of)
{
    guint *group_of = g_new(guint, profile->catalog->nodes->len);

    for (guint i = 0; i < profile->catalog->nodes->len; i++) {
        const struct hc_node *node = profile->catalog->nodes->pdata[i];

        group_of[i] = function_of[node->object->index];
    }
    return group_of;
}

guint *hc_functions_by_node(const struct hc_profile *profile)
{
    g_autofree guint *function_of = hc_functions_by_object(profile);

    return group_nodes(profile, function_of);
}

static void count_triggers(const struct hc_profile *profile, struct census *census)
{
    for (guint i = 0; i < profile->sum.triggers->len; i++) {
        const struct hc_trigger *trigger =
            &g_array_index(profile->sum.triggers, struct hc_trigger, i);
        struct hc_function *function =
            &census->functions[census->function_of[trigger->object->index]];

        if (function->triggers == 0 || trigger->time_ns < function->first_trigger_ns) {
            function->first_trigger_ns = trigger->time_ns;
            function->first_cause = trigger->cause;
        }
        function->triggers += 1 + trigger->repeats;
    }
}

static void split_script_time(const struct hc_profile *profile, struct census *census)
{
    g_autofree struct hc_frame_role *roles = hc_frame_roles(profile->catalog);

    for (guint i = 0; i < profile->sum.samples->len; i++) {
        const struct hc_sample *sample = hc_window_sample(&profile->sum, i);
        struct hc_frame_role role = roles[sample->node->index];
        if (!role.script)
            continue;

        struct hc_function *function = &census->functions[census->function_of[role.script->index]];
        hc_weight_add(hc_role_is_native(sample->node, role) ? &function->native
                                                            : &function->interpreting,
                      sample->weight);
    }
}

static struct census take_census(const struct hc_profile *profile)
{
    guint objects = profile->catalog->objects->len;
    struct census census = {hc_functions_by_object(profile), g_new0(struct hc_function, objects),
                            g_new0(struct hc_tally, objects)};
    g_autofree guint *group_of = group_nodes(profile, census.function_of);
    g_autofree struct hc_tally *tallies = hc_tally_groups(profile, group_of, objects);

    for (guint i = 0; i < objects; i++) {
        const struct hc_object *object = profile->catalog->objects->pdata[i];

        census.functions[i] = (struct hc_function){.object = object, .tally = tallies[i]};
        if (object->origin && census.function_of[i] == i)
            census.compiled[census.function_of[object->origin->index]] = tallies[i];
    }
    for (guint i = 0; profile->sum.charges && i < profile->sum.charges->len; i++) {
        const struct hc_charge *charge = &g_array_index(profile->sum.charges, struct hc_charge, i);

        census.functions[census.function_of[charge->object->index]].heat += charge->share;
    }
    count_triggers(profile, &census);
    if (profile->catalog->has_scripts)
        split_script_time(profile, &census);
    return census;
}

static void clear_census(struct census *census)
{
    g_free(census->function_of);
    g_free(census->functions);
    g_free(census->compiled);
}

static int by_falling_time(const void *left, const void *right)
{
    const struct hc_function *a = left;
    const struct hc_function *b = right;

    return hc_weight_compare(a->tally.self, b->tally.self)
               ?: hc_weight_compare(a->tally.total, b->tally.total)
                  ?: strcmp(a->object->name, b->object->name);
}

/* A function that ran only compiled needs no row for its triggers: the compiled one has them. */
static bool has_row(const struct census *census, guint index)
{
    const struct hc_function *function = &census->functions[index];

    return !hc_weight_is_zero(function->tally.total) ||
           (function->triggers > 0 && hc_weight_is_zero(census->compiled[index].total));
}

GArray *hc_functions_of(const struct hc_profile *profile)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(struct hc_function));
    struct census census = take_census(profile);
    g_autofree bool *is_listed = g_new0(bool, profile->catalog->objects->len);

    for (guint i = 0; i < profile->catalog->objects->len; i++)
        if (has_row(&census, i))
            g_array_append_val(functions, census.functions[i]);
    g_array_sort(functions, by_falling_time);
    for (guint i = 0; i < functions->len; i++) {
        struct hc_function *function = &g_array_index(functions, struct hc_function, i);
        guint source = census.function_of[hc_object_source(function->object)->index];

        function->heat = census.functions[source].heat;
        function->triggers = census.functions[source].triggers;
        function->first_trigger_ns = census.functions[source].first_trigger_ns;
        function->first_cause = census.functions[source].first_cause;
        function->repeats = is_listed[source];
        is_listed[source] = true;
    }
    clear_census(&census);
    return functions;
}

static int by_falling_time_of_both(const void *left, const void *right)
{
    const struct hc_compiled_function *a = left;
    const struct hc_compiled_function *b = right;
    struct hc_function sums[] = {a->source, b->source};

    hc_weight_add(&sums[0].tally.self, a->compiled);
    hc_weight_add(&sums[1].tally.self, b->compiled);
    return by_falling_time(&sums[0], &sums[1]);
}

static void clear_compiled_function(void *function)
{
    g_ptr_array_unref(((struct hc_compiled_function *)function)->attempts);
}

/* Adds the time of native code to that of the compiled code that called it. */
static void add_helpers(const struct hc_profile *profile, struct census *census)
{
    const GPtrArray *nodes = profile->catalog->nodes;
    g_autofree struct hc_weight *self = hc_tally_self(profile);
    g_autofree const struct hc_object **tier_of = g_new0(const struct hc_object *, nodes->len);
    g_autofree bool *owns_helpers = g_new0(bool, profile->catalog->objects->len);

    for (guint i = 0; i < profile->catalog->compiles->len; i++) {
        const struct hc_compile *compile = profile->catalog->compiles->pdata[i];

        owns_helpers[census->function_of[compile->object->index]] |= compile->owns_helpers;
    }
    for (guint i = 0; i < nodes->len; i++) { /* a parent comes before its children */
        const struct hc_node *node = nodes->pdata[i];

        if (node->object->origin)
            tier_of[i] = node->object;
        if (node->object->kind != HC_OBJECT_NATIVE || !node->parent)
            continue;
        tier_of[i] = tier_of[node->parent->index];

        guint source = tier_of[i] ? census->function_of[tier_of[i]->origin->index] : 0;
        if (tier_of[i] && owns_helpers[source])
            hc_weight_add(&census->compiled[source].self, self[i]);
    }
}

GArray *hc_compiled_functions_of(const struct hc_profile *profile)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(struct hc_compiled_function));

    g_array_set_clear_func(functions, clear_compiled_function);
    if (profile->sum.compiles->len == 0)
        return functions;

    struct census census = take_census(profile);
    g_autofree GPtrArray **attempts = g_new0(GPtrArray *, profile->catalog->objects->len);
    add_helpers(profile, &census);
    for (guint i = 0; i < profile->sum.compiles->len; i++) {
        const struct hc_compile *compile = profile->sum.compiles->pdata[i];
        guint index = census.function_of[compile->object->index];

        if (!attempts[index]) {
            struct hc_compiled_function function = {census.functions[index],
                                                    census.compiled[index].self, g_ptr_array_new()};

            if (function.source.object->is_script) /* which has no self time in mixed stacks */
                function.source.tally.self = function.source.interpreting;
            attempts[index] = function.attempts;
            g_array_append_val(functions, function);
        }
        g_ptr_array_add(attempts[index], (void *)compile);
    }
    g_array_sort(functions, by_falling_time_of_both);
    clear_census(&census);
    return functions;
}
