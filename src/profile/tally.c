#include "profile/tally.h"

struct branch {
    const struct hc_node *first_child;
    const struct hc_node *next_sibling;
};

static struct hc_weight *own_weights(const struct hc_profile *profile)
{
    struct hc_weight *weights = g_new0(struct hc_weight, profile->nodes->len + 1);

    for (guint i = 0; i < profile->nodes->len; i++)
        weights[i] = ((const struct hc_node *)profile->nodes->pdata[i])->self;
    return weights;
}

static void add_to_callers(const GPtrArray *nodes, struct hc_weight *weights)
{
    for (guint i = nodes->len; i-- > 0;) {
        const struct hc_node *node = nodes->pdata[i];

        if (node->parent)
            hc_weight_add(&weights[node->parent->index], weights[i]);
    }
}

struct hc_weight *hc_tally_below(const struct hc_profile *profile)
{
    struct hc_weight *weights = own_weights(profile);

    add_to_callers(profile->nodes, weights);
    return weights;
}

/* The last one is the root, above the outermost frames. */
static struct branch *link_branches(const GPtrArray *nodes)
{
    struct branch *branches = g_new0(struct branch, nodes->len + 1);

    for (guint i = nodes->len; i-- > 0;) {
        const struct hc_node *node = nodes->pdata[i];
        struct branch *parent = &branches[node->parent ? node->parent->index : nodes->len];

        branches[i].next_sibling = parent->first_child;
        parent->first_child = node;
    }
    return branches;
}

struct hc_tally *hc_tally_groups(const struct hc_profile *profile, const guint *group_of,
                                 guint groups)
{
    /* The nodes of no group share one more, at the end. */
    struct hc_tally *tallies = g_new0(struct hc_tally, (gsize)groups + 1);
    g_autofree guint *frames_on_path = g_new0(guint, (gsize)groups + 1);
    g_autofree struct hc_weight *weights = own_weights(profile);
    g_autofree struct branch *branches = link_branches(profile->nodes);

    for (guint i = 0; i < profile->nodes->len; i++)
        hc_weight_add(&tallies[MIN(group_of[i], groups)].self, weights[i]);
    add_to_callers(profile->nodes, weights);

    const struct hc_node *node = branches[profile->nodes->len].first_child;
    while (node) {
        const struct hc_node *next = branches[node->index].first_child;
        guint group = MIN(group_of[node->index], groups);

        if (frames_on_path[group]++ == 0)
            hc_weight_add(&tallies[group].total, weights[node->index]);
        for (; node && !next; node = node->parent) {
            frames_on_path[MIN(group_of[node->index], groups)]--;
            next = branches[node->index].next_sibling;
        }
        node = next;
    }
    return tallies;
}

struct hc_weight *hc_tally_threads(const struct hc_profile *profile)
{
    struct hc_weight *weights = g_new0(struct hc_weight, profile->threads->len + 1);

    for (guint i = 0; i < profile->rows->len; i++) {
        const struct hc_row *row = &g_array_index(profile->rows, struct hc_row, i);

        hc_weight_add(&weights[row->thread->index], row->weight);
    }
    return weights;
}

struct hc_weight *hc_tally_processes(const struct hc_profile *profile)
{
    struct hc_weight *weights = g_new0(struct hc_weight, profile->processes->len + 1);
    g_autofree struct hc_weight *by_thread = hc_tally_threads(profile);

    for (guint i = 0; i < profile->threads->len; i++) {
        const struct hc_thread *thread = profile->threads->pdata[i];

        hc_weight_add(&weights[thread->process->index], by_thread[i]);
    }
    return weights;
}
