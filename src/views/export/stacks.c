#include "views/export/stacks.h"

#include "views/export/numbering.h"

static guint extend(struct hc_stacks *stacks, GHashTable *numbering, guint parent, guint function)
{
    struct hc_stack stack = {parent, function, hc_stack_at(stacks, parent)->depth + 1};
    guint index;

    if (hc_numbering_add(numbering, (struct hc_tuple){{parent, function}}, &index))
        g_array_append_val(stacks->all, stack);
    return index;
}

/* A selection leaves some nodes that are in no sample. */
static bool *sampled_nodes(const struct hc_profile *profile)
{
    bool *sampled = g_new0(bool, profile->catalog->nodes->len);

    for (guint i = 0; i < profile->sum.samples->len; i++) {
        const struct hc_node *node = g_array_index(profile->sum.samples, struct hc_sample, i).node;

        for (; node && !sampled[node->index]; node = node->parent)
            sampled[node->index] = true;
    }
    return sampled;
}

struct hc_stacks hc_stacks_of(const struct hc_profile *profile, const guint *functions)
{
    g_autoptr(GHashTable) numbering = hc_numbering_new();
    g_autofree bool *sampled = sampled_nodes(profile);
    struct hc_stacks stacks = {
        .all = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct hc_stack)), 1),
        .of_node = g_new0(guint, profile->catalog->nodes->len),
    };

    for (guint i = 0; i < profile->catalog->nodes->len; i++) {
        const struct hc_node *node = profile->catalog->nodes->pdata[i];
        guint parent = node->parent ? stacks.of_node[node->parent->index] : 0;

        if (sampled[i])
            stacks.of_node[i] = extend(&stacks, numbering, parent, functions[node->object->index]);
    }
    return stacks;
}

void hc_stacks_clear(struct hc_stacks *stacks)
{
    g_array_unref(stacks->all);
    g_free(stacks->of_node);
}
