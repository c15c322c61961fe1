/*
 * snapshot.c - ranks objects by charge.
 *
 * The sample counts and call edges here are for the stock tools; the loader takes only the charges.
 */
#include "profile/snapshot.h"

enum { TOP_ROWS = 20 };

struct branch {
    guint64 samples; /* in the node and below it */
    const struct hc_node *first_child;
    const struct hc_node *next_sibling;
};

struct tally {
    guint64 self;
    guint64 total; /* a recursive object counts once in a stack */
    double frames; /* and here once for each of its frames */
    guint times_on_path;
};

struct edge {
    guint64 pair; /* the caller's index above the callee's */
    guint64 samples;
};

/* The last one is the root, above the outermost frames. */
static struct branch *link_branches(const GPtrArray *nodes)
{
    struct branch *branches = g_new0(struct branch, nodes->len + 1);
    for (guint i = nodes->len; i-- > 0;) {
        const struct hc_node *node = nodes->pdata[i];
        struct branch *parent = &branches[node->parent ? node->parent->index : nodes->len];
        branches[i].samples += node->self.count;
        branches[i].next_sibling = parent->first_child;
        parent->samples += branches[i].samples;
        parent->first_child = node;
    }
    return branches;
}

static struct tally *tally_objects(const struct hc_profile *profile, const struct branch *branches)
{
    struct tally *tallies = g_new0(struct tally, profile->objects->len);
    const struct hc_node *node = branches[profile->nodes->len].first_child;
    while (node) {
        struct tally *tally = &tallies[node->object->index];
        tally->self += node->self.count;
        tally->frames += branches[node->index].samples;
        if (tally->times_on_path++ == 0)
            tally->total += branches[node->index].samples;

        const struct hc_node *next = branches[node->index].first_child;
        for (; node && !next; node = node->parent) {
            tallies[node->object->index].times_on_path--;
            next = branches[node->index].next_sibling;
        }
        node = next;
    }
    return tallies;
}

static int by_falling_charge(gconstpointer one, gconstpointer other)
{
    double first = (*(const struct hc_object *const *)one)->charge;
    double second = (*(const struct hc_object *const *)other)->charge;
    return (first < second) - (first > second);
}

static void emit_charges(struct hc_emitter *emitter, const struct hc_profile *profile,
                         const struct tally *tallies, guint most)
{
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    g_ptr_array_extend(ranked, profile->objects, NULL, NULL);
    g_ptr_array_sort(ranked, by_falling_charge);
    for (guint i = 0; i < MIN(most, ranked->len); i++) {
        const struct hc_object *object = ranked->pdata[i];
        hc_arg_number(emitter, hc_object_id(emitter, object));
        hc_arg_text(emitter, object->name);
        hc_arg_number(emitter, tallies[object->index].self);
        hc_arg_number(emitter, tallies[object->index].total);
        hc_arg_real(emitter, object->charge);
        hc_arg_real(emitter, object->share);
        hc_emit(emitter, HC_OP_CHARGE);
    }
}

static int by_pair(gconstpointer one, gconstpointer other)
{
    guint64 first = ((const struct edge *)one)->pair;
    guint64 second = ((const struct edge *)other)->pair;
    return (first > second) - (first < second);
}

static void emit_edge(struct hc_emitter *emitter, const struct hc_profile *profile,
                      const struct tally *tallies, struct edge edge)
{
    const struct hc_object *caller = profile->objects->pdata[edge.pair >> 32];
    const struct hc_object *callee = profile->objects->pdata[(guint32)edge.pair];
    guint64 id = hc_object_id(emitter, callee);
    g_autofree char *link = g_strdup_printf("<Loop%" G_GUINT64_FORMAT ">", id);
    hc_arg_number(emitter, hc_object_id(emitter, caller));
    hc_arg_number(emitter, id);
    hc_arg_number(emitter, edge.samples);
    hc_arg_real(emitter, callee->charge * (edge.samples / tallies[callee->index].frames));
    hc_emit_with_descr(emitter, HC_OP_CALL, link, hc_entry_descr(id));
}

static void emit_edges(struct hc_emitter *emitter, const struct hc_profile *profile,
                       const struct branch *branches, const struct tally *tallies)
{
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(struct edge));
    for (guint i = 0; i < profile->nodes->len; i++) {
        const struct hc_node *node = profile->nodes->pdata[i];
        if (node->parent && branches[i].samples) {
            struct edge edge = {(guint64)node->parent->object->index << 32 | node->object->index,
                                branches[i].samples};
            g_array_append_val(edges, edge);
        }
    }
    g_array_sort(edges, by_pair);
    for (guint i = 0; i < edges->len; i++) {
        struct edge *edge = &g_array_index(edges, struct edge, i);
        if (i + 1 < edges->len && edge[1].pair == edge->pair)
            edge[1].samples += edge->samples;
        else
            emit_edge(emitter, profile, tallies, *edge);
    }
}

void hc_emit_snapshot(struct hc_emitter *emitter, const struct hc_profile *profile, bool full)
{
    hc_emit_journal(emitter, "snapshot");
    hc_arg_number(emitter, profile->run.wall_ns);
    hc_arg_number(emitter, profile->sampled.count);
    hc_arg_number(emitter, hc_profile_lost(profile));
    hc_emit(emitter, HC_OP_SNAPSHOT);

    g_autofree struct branch *branches = link_branches(profile->nodes);
    g_autofree struct tally *tallies = tally_objects(profile, branches);
    if (profile->has_charges)
        emit_charges(emitter, profile, tallies, full ? G_MAXUINT : TOP_ROWS);
    if (full)
        emit_edges(emitter, profile, branches, tallies);
}
