#include "views/functions.h"

#include <string.h>

/* What a node of the call tree needs for a walk from the top. */
struct branch {
    struct hc_weight below; /* its own samples and its callees' */
    const struct hc_node *unvisited_child;
    const struct hc_node *next_sibling;
};

/* Walks the tree under `node` once, and counts only each function's outermost frames. */
static void add_totals_under(const struct hc_node *node, struct branch *branches, guint *frames,
                             struct hc_function *functions)
{
    frames[node->object->index]++;
    while (node) {
        struct branch *branch = &branches[node->index];

        if (branch->unvisited_child) {
            node = branch->unvisited_child;
            branch->unvisited_child = branches[node->index].next_sibling;
            frames[node->object->index]++;
            continue;
        }
        if (--frames[node->object->index] == 0)
            hc_weight_add(&functions[node->object->index].total, branch->below);
        if (node->parent)
            hc_weight_add(&branches[node->parent->index].below, branch->below);
        node = node->parent;
    }
}

static void add_samples(const struct hc_profile *profile, const GArray *rows,
                        struct hc_function *functions)
{
    g_autofree struct branch *branches = g_new0(struct branch, profile->nodes->len);
    g_autofree guint *frames_on_stack = g_new0(guint, profile->objects->len);

    for (guint i = 0; i < rows->len; i++) {
        const struct hc_row *row = &g_array_index(rows, struct hc_row, i);

        hc_weight_add(&branches[row->node->index].below, row->weight);
        hc_weight_add(&functions[row->node->object->index].self, row->weight);
    }
    /* Backwards, so that a whole tree is linked by the time its root comes up. */
    for (guint i = profile->nodes->len; i-- > 0;) {
        const struct hc_node *node = profile->nodes->pdata[i];

        if (node->parent) {
            branches[i].next_sibling = branches[node->parent->index].unvisited_child;
            branches[node->parent->index].unvisited_child = node;
        } else {
            add_totals_under(node, branches, frames_on_stack, functions);
        }
    }
}

static void add_triggers(const struct hc_profile *profile, struct hc_function *functions)
{
    for (guint i = 0; i < profile->triggers->len; i++) {
        const struct hc_trigger *trigger = &g_array_index(profile->triggers, struct hc_trigger, i);
        struct hc_function *function = &functions[trigger->object->index];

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

GArray *hc_functions_of(const struct hc_profile *profile, const GArray *rows)
{
    g_autofree struct hc_function *by_object = g_new0(struct hc_function, profile->objects->len);
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(struct hc_function));

    add_samples(profile, rows, by_object);
    add_triggers(profile, by_object);
    for (guint i = 0; i < profile->objects->len; i++) {
        struct hc_function *function = &by_object[i];

        function->object = profile->objects->pdata[i];
        if (function->total.count || function->total.cpu_ns || function->triggers)
            g_array_append_vals(functions, function, 1);
    }
    g_array_sort(functions, by_falling_time);
    return functions;
}
