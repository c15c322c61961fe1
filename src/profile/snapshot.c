/*
 * snapshot.c - ranks objects by charge.
 *
 * The sample counts and call edges here are for the stock tools; the loader takes only the charges.
 */
#include "profile/snapshot.h"

#include "profile/tally.h"

enum { TOP_ROWS = 20 };

struct edge {
    guint64 pair; /* the caller's index above the callee's */
    guint64 samples;
};

/* Both arrays go by object. */
struct hc_running_tally {
    GArray *tallies;
    GArray *last_rows; /* the number of the last row counted, so that recursion counts once */
    guint64 rows;
};

struct hc_running_tally *hc_running_tally_new(void)
{
    struct hc_running_tally running = {g_array_new(FALSE, TRUE, sizeof(struct hc_tally)),
                                       g_array_new(FALSE, TRUE, sizeof(guint64)), 0};
    return g_memdup2(&running, sizeof running);
}

void hc_running_tally_free(struct hc_running_tally *running)
{
    g_array_unref(running->tallies);
    g_array_unref(running->last_rows);
    g_free(running);
}

void hc_running_tally_add(struct hc_running_tally *running, const struct hc_profile *profile,
                          const GArray *rows)
{
    struct hc_tally *tallies =
        (void *)g_array_set_size(running->tallies, profile->objects->len)->data;
    guint64 *last_rows = (void *)g_array_set_size(running->last_rows, profile->objects->len)->data;
    for (guint i = 0; i < rows->len; i++) {
        const struct hc_row *row = &g_array_index(rows, struct hc_row, i);
        running->rows++;
        hc_weight_add(&tallies[row->node->object->index].self, row->weight);
        for (const struct hc_node *node = row->node; node; node = node->parent) {
            if (last_rows[node->object->index] != running->rows)
                hc_weight_add(&tallies[node->object->index].total, row->weight);
            last_rows[node->object->index] = running->rows;
        }
    }
}

static struct hc_tally *tally_objects(const struct hc_profile *profile)
{
    g_autofree guint *object_of = g_new(guint, profile->nodes->len);
    for (guint i = 0; i < profile->nodes->len; i++)
        object_of[i] = ((const struct hc_node *)profile->nodes->pdata[i])->object->index;
    return hc_tally_groups(profile, object_of, profile->objects->len);
}

static int by_falling_charge(gconstpointer one, gconstpointer other)
{
    double first = (*(const struct hc_object *const *)one)->charge;
    double second = (*(const struct hc_object *const *)other)->charge;
    return (first < second) - (first > second);
}

static void emit_charges(struct hc_emitter *emitter, const struct hc_profile *profile,
                         const struct hc_tally *tallies, guint most)
{
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    g_ptr_array_extend(ranked, profile->objects, NULL, NULL);
    g_ptr_array_sort(ranked, by_falling_charge);
    for (guint i = 0; i < MIN(most, ranked->len); i++) {
        const struct hc_object *object = ranked->pdata[i];
        hc_arg_number(emitter, hc_object_id(emitter, object));
        hc_arg_text(emitter, object->name);
        hc_arg_number(emitter, tallies[object->index].self.count);
        hc_arg_number(emitter, tallies[object->index].total.count);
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
                      const double *frames, struct edge edge)
{
    const struct hc_object *caller = profile->objects->pdata[edge.pair >> 32];
    const struct hc_object *callee = profile->objects->pdata[(guint32)edge.pair];
    guint64 id = hc_object_id(emitter, callee);
    g_autofree char *link = g_strdup_printf("<Loop%" G_GUINT64_FORMAT ">", id);
    hc_arg_number(emitter, hc_object_id(emitter, caller));
    hc_arg_number(emitter, id);
    hc_arg_number(emitter, edge.samples);
    hc_arg_real(emitter, callee->charge * (edge.samples / frames[callee->index]));
    hc_emit_with_descr(emitter, HC_OP_CALL, link, hc_entry_descr(id));
}

static void emit_edges(struct hc_emitter *emitter, const struct hc_profile *profile)
{
    g_autofree struct hc_weight *below = hc_tally_below(profile);
    /* An object's samples, once for each of its frames in their stacks. */
    g_autofree double *frames = g_new0(double, profile->objects->len);
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(struct edge));
    for (guint i = 0; i < profile->nodes->len; i++) {
        const struct hc_node *node = profile->nodes->pdata[i];
        frames[node->object->index] += below[i].count;
        if (node->parent && below[i].count) {
            struct edge edge = {(guint64)node->parent->object->index << 32 | node->object->index,
                                below[i].count};
            g_array_append_val(edges, edge);
        }
    }
    g_array_sort(edges, by_pair);
    for (guint i = 0; i < edges->len; i++) {
        struct edge *edge = &g_array_index(edges, struct edge, i);
        if (i + 1 < edges->len && edge[1].pair == edge->pair)
            edge[1].samples += edge->samples;
        else
            emit_edge(emitter, profile, frames, *edge);
    }
}

static void emit_ranking(struct hc_emitter *emitter, const struct hc_profile *profile,
                         const struct hc_tally *tallies, guint most)
{
    hc_emit_journal(emitter, "snapshot");
    hc_arg_number(emitter, profile->run.wall_ns);
    hc_arg_number(emitter, profile->sampled.count);
    hc_arg_number(emitter, hc_profile_lost(profile));
    hc_emit(emitter, HC_OP_SNAPSHOT);
    if (profile->has_charges)
        emit_charges(emitter, profile, tallies, most);
}

void hc_emit_interim_snapshot(struct hc_emitter *emitter, const struct hc_profile *profile,
                              const struct hc_running_tally *running)
{
    emit_ranking(emitter, profile, (const void *)running->tallies->data, TOP_ROWS);
}

void hc_emit_full_snapshot(struct hc_emitter *emitter, const struct hc_profile *profile)
{
    g_autofree struct hc_tally *tallies = tally_objects(profile);
    emit_ranking(emitter, profile, tallies, G_MAXUINT);
    emit_edges(emitter, profile);
}
