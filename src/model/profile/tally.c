#include "model/profile/tally.h"

#include "model/profile/weighing.h"

struct branch {
    const struct hc_node *first_child;
    const struct hc_node *next_sibling;
};

struct hc_weight *hc_tally_self(const struct hc_profile *profile)
{
    struct hc_weight *weights = g_new0(struct hc_weight, profile->catalog->nodes->len + 1);

    for (guint i = 0; i < profile->sum.samples->len; i++) {
        const struct hc_sample *sample = hc_window_sample(&profile->sum, i);

        hc_weight_add(&weights[sample->node->index], sample->weight);
    }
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
    struct hc_weight *weights = hc_tally_self(profile);

    add_to_callers(profile->catalog->nodes, weights);
    return weights;
}

struct hc_waited *hc_tally_waited_below(const struct hc_profile *profile)
{
    const struct hc_window *sum = &profile->sum;
    const GPtrArray *nodes = profile->catalog->nodes;
    if (hc_first_wait_sample(sum) == sum->samples->len)
        return NULL;

    struct hc_waited *waited = g_new0(struct hc_waited, nodes->len);
    for (guint i = hc_first_wait_sample(sum); i < sum->samples->len; i++) {
        const struct hc_wait *wait = hc_wait_of_sample(sum, i);

        waited[hc_window_sample(sum, i)->node->index].ns[wait->kind] += wait->ns;
    }
    for (guint i = nodes->len; i-- > 0;) {
        const struct hc_node *node = nodes->pdata[i];

        if (node->parent)
            hc_waited_add(&waited[node->parent->index], &waited[i]);
    }
    return waited;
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
    g_autofree struct hc_weight *weights = hc_tally_self(profile);
    g_autofree struct hc_waited *waited = hc_tally_waited_below(profile);
    g_autofree struct branch *branches = link_branches(profile->catalog->nodes);

    for (guint i = 0; i < profile->catalog->nodes->len; i++)
        hc_weight_add(&tallies[MIN(group_of[i], groups)].self, weights[i]);
    add_to_callers(profile->catalog->nodes, weights);

    const struct hc_node *node = branches[profile->catalog->nodes->len].first_child;
    while (node) {
        const struct hc_node *next = branches[node->index].first_child;
        guint group = MIN(group_of[node->index], groups);

        if (frames_on_path[group] == 0 && waited)
            hc_waited_add(&tallies[group].waited, &waited[node->index]);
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

struct hc_tally *hc_tally_objects(const struct hc_profile *profile)
{
    const GPtrArray *nodes = profile->catalog->nodes;
    g_autofree guint *object_of = g_new(guint, nodes->len);

    for (guint i = 0; i < nodes->len; i++)
        object_of[i] = ((const struct hc_node *)nodes->pdata[i])->object->index;
    return hc_tally_groups(profile, object_of, profile->catalog->objects->len);
}

struct hc_weight *hc_tally_threads(const struct hc_profile *profile)
{
    struct hc_weight *weights = g_new0(struct hc_weight, profile->catalog->threads->len + 1);

    for (guint i = 0; i < profile->sum.samples->len; i++) {
        const struct hc_sample *row = &g_array_index(profile->sum.samples, struct hc_sample, i);

        hc_weight_add(&weights[row->thread->index], row->weight);
    }
    return weights;
}

struct hc_weight *hc_tally_processes(const struct hc_profile *profile)
{
    struct hc_weight *weights = g_new0(struct hc_weight, profile->catalog->processes->len + 1);
    g_autofree struct hc_weight *by_thread = hc_tally_threads(profile);

    for (guint i = 0; i < profile->catalog->threads->len; i++) {
        const struct hc_thread *thread = profile->catalog->threads->pdata[i];

        hc_weight_add(&weights[thread->process->index], by_thread[i]);
    }
    return weights;
}

struct hc_waited *hc_tally_waited_by_thread(const struct hc_profile *profile)
{
    const struct hc_window *sum = &profile->sum;
    struct hc_waited *waited = g_new0(struct hc_waited, profile->catalog->threads->len + 1);

    for (guint i = hc_first_wait_sample(sum); i < sum->samples->len; i++) {
        const struct hc_wait *wait = hc_wait_of_sample(sum, i);

        if (wait->thread)
            waited[wait->thread->index].ns[wait->kind] += wait->ns;
    }
    return waited;
}

struct hc_waited *hc_tally_waited_by_process(const struct hc_profile *profile)
{
    struct hc_waited *waited = g_new0(struct hc_waited, profile->catalog->processes->len + 1);
    g_autofree struct hc_waited *by_thread = hc_tally_waited_by_thread(profile);

    for (guint i = 0; i < profile->catalog->threads->len; i++) {
        const struct hc_thread *thread = profile->catalog->threads->pdata[i];

        hc_waited_add(&waited[thread->process->index], &by_thread[i]);
    }
    return waited;
}
