/* snapshot.c - the counts and call edges are for the stock tools; the loader takes only charges. */
#include "model/profile/snapshot.h"

#include "model/profile/tally.h"

enum { TOP_ROWS = 20 };

struct object_tally {
    struct hc_tally tally;
    guint64 last_addition; /* so that recursion counts once */
};

struct edge {
    guint64 pair; /* the caller's index above the callee's */
    guint64 samples;
};

void hc_log_tally_init(struct hc_log_tally *tally)
{
    *tally = (struct hc_log_tally){g_array_new(FALSE, TRUE, sizeof(struct object_tally)),
                                   .by_node = g_array_new(FALSE, TRUE, sizeof(struct hc_weight))};
}

void hc_log_tally_clear(struct hc_log_tally *tally)
{
    g_array_unref(tally->by_object);
    g_array_unref(tally->by_node);
}

void hc_log_tally_add(struct hc_log_tally *tally, const struct hc_catalog *catalog,
                      const struct hc_sample *sample)
{
    struct object_tally *objects =
        (void *)g_array_set_size(tally->by_object, catalog->objects->len)->data;
    struct hc_weight *nodes = (void *)g_array_set_size(tally->by_node, catalog->nodes->len)->data;

    tally->additions++;
    tally->samples += sample->weight.count;
    hc_weight_add(&nodes[sample->node->index], sample->weight);
    hc_weight_add(&objects[sample->node->object->index].tally.self, sample->weight);
    for (const struct hc_node *node = sample->node; node; node = node->parent) {
        struct object_tally *object = &objects[node->object->index];
        if (object->last_addition != tally->additions)
            hc_weight_add(&object->tally.total, sample->weight);
        object->last_addition = tally->additions;
    }
}

void hc_log_tally_sweep(struct hc_log_tally *tally, const struct hc_sweep *sweep)
{
    for (guint i = 0; i < tally->by_node->len; i++)
        tally->lacks_nodes |= g_array_index(tally->by_node, struct hc_weight, i).count > 0 &&
                              !hc_sweep_is_kept(sweep, HC_NODES, i);
    hc_sweep_reindex(sweep, HC_OBJECTS, tally->by_object);
    hc_sweep_reindex(sweep, HC_NODES, tally->by_node);
}

static struct hc_tally running_tally(const struct hc_log_tally *tally, guint object)
{
    return object < tally->by_object->len
               ? g_array_index(tally->by_object, struct object_tally, object).tally
               : (struct hc_tally){0};
}

static int by_falling_charge(gconstpointer one, gconstpointer other)
{
    double first = ((const struct hc_charge *)one)->charge;
    double second = ((const struct hc_charge *)other)->charge;
    return (first < second) - (first > second);
}

/* `recounted` goes by object, and may be NULL. */
static void emit_ranking(struct hc_emitter *emitter, const struct hc_log_tally *tally,
                         const struct hc_tally *recounted, GArray *charges, guint most)
{
    g_array_sort(charges, by_falling_charge);
    for (guint i = 0; i < charges->len && most > 0; i++) {
        const struct hc_charge *charge = &g_array_index(charges, struct hc_charge, i);
        guint index = charge->object->index;
        struct hc_tally samples = recounted ? recounted[index] : running_tally(tally, index);
        if (!hc_object_id(emitter, charge->object))
            continue;
        hc_arg_number(emitter, hc_object_id(emitter, charge->object));
        hc_arg_text(emitter, charge->object->name);
        hc_arg_number(emitter, samples.self.count);
        hc_arg_number(emitter, samples.total.count);
        hc_arg_computed_real(emitter, charge->charge);
        hc_arg_computed_real(emitter, charge->share);
        hc_emit(emitter, HC_OP_CHARGE);
        most--;
    }
}

static int by_pair(gconstpointer one, gconstpointer other)
{
    guint64 first = ((const struct edge *)one)->pair;
    guint64 second = ((const struct edge *)other)->pair;
    return (first > second) - (first < second);
}

/* Both arrays go by object. */
static void emit_edge(struct hc_emitter *emitter, const struct hc_charge *charges,
                      const double *frames, struct edge edge)
{
    const struct hc_charge *callee = &charges[(guint32)edge.pair];
    guint64 id = hc_object_id(emitter, callee->object);
    char link[sizeof "<Loop18446744073709551615>"];
    g_snprintf(link, sizeof link, "<Loop%" G_GUINT64_FORMAT ">", id);
    hc_arg_number(emitter, hc_object_id(emitter, charges[edge.pair >> 32].object));
    hc_arg_number(emitter, id);
    hc_arg_number(emitter, edge.samples);
    hc_arg_computed_real(emitter, callee->charge * (edge.samples / frames[callee->object->index]));
    hc_emit_with_descr(emitter, HC_OP_CALL, link, hc_entry_descr(id));
}

static void emit_edges(struct hc_emitter *emitter, const struct hc_profile *log,
                       const struct hc_charge *charges)
{
    const struct hc_catalog *catalog = log->catalog;
    g_autofree struct hc_weight *below = hc_tally_below(log);
    /* An object's samples, once for each of its frames in their stacks. */
    g_autofree double *frames = g_new0(double, catalog->objects->len);
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(struct edge));
    for (guint i = 0; i < catalog->nodes->len; i++) {
        const struct hc_node *node = catalog->nodes->pdata[i];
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
            emit_edge(emitter, charges, frames, *edge);
    }
}

static void emit_head(struct hc_emitter *emitter, const struct hc_log_tally *tally,
                      const struct hc_window *window)
{
    hc_emit_journal(emitter, "snapshot");
    hc_arg_number(emitter, hc_log_time(emitter, hc_window_end_ns(window)));
    hc_arg_number(emitter, tally->samples);
    hc_arg_number(emitter, tally->lost);
    hc_emit(emitter, HC_OP_SNAPSHOT);
}

/* A new array of the greatest charges whose objects are in the log. */
static GArray *top_charges(const struct hc_emitter *emitter, const GArray *charges)
{
    GArray *top = g_array_new(FALSE, FALSE, sizeof(struct hc_charge));
    for (guint i = 0; i < charges->len; i++) {
        const struct hc_charge *charge = &g_array_index(charges, struct hc_charge, i);
        guint place = top->len;
        while (place > 0 && g_array_index(top, struct hc_charge, place - 1).charge < charge->charge)
            place--;
        if (place == TOP_ROWS || !hc_object_id(emitter, charge->object))
            continue;
        g_array_insert_vals(top, place, charge, 1);
        g_array_set_size(top, MIN(top->len, TOP_ROWS));
    }
    return top;
}

void hc_emit_interim_snapshot(struct hc_emitter *emitter, const struct hc_log_tally *tally,
                              const struct hc_window *window)
{
    g_autoptr(GArray) charges = top_charges(emitter, window->charges);
    emit_head(emitter, tally, window);
    emit_ranking(emitter, tally, NULL, charges, TOP_ROWS);
}

/* A new array with a charge for each object of the catalog, by index. */
static GArray *all_charges(const struct hc_catalog *catalog, const GArray *some)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct hc_charge));
    for (guint i = 0; i < catalog->objects->len; i++)
        g_array_append_vals(all, &(struct hc_charge){.object = catalog->objects->pdata[i]}, 1);
    for (guint i = 0; some && i < some->len; i++) {
        struct hc_charge charge = g_array_index(some, struct hc_charge, i);
        g_array_index(all, struct hc_charge, charge.object->index) = charge;
    }
    return all;
}

void hc_emit_full_snapshot(struct hc_emitter *emitter, const struct hc_log_tally *tally,
                           struct hc_catalog *catalog, const struct hc_window *window)
{
    struct hc_profile log = {.catalog = catalog};
    hc_window_init(&log.sum);
    for (guint i = 0; i < tally->by_node->len; i++)
        hc_window_add_sample(&log.sum,
                             &(struct hc_sample){
                                 .node = catalog->nodes->pdata[i],
                                 .weight = g_array_index(tally->by_node, struct hc_weight, i),
                             });

    /* Counting again takes in the names that came late. */
    g_autofree struct hc_tally *recounted = tally->lacks_nodes ? NULL : hc_tally_objects(&log);
    g_autoptr(GArray) by_object = all_charges(catalog, window->charges);
    g_autoptr(GArray) ranked = g_array_copy(by_object);
    emit_head(emitter, tally, window);
    emit_ranking(emitter, tally, recounted, ranked, window->charges ? G_MAXUINT : 0);
    emit_edges(emitter, &log, (const void *)by_object->data);
    hc_window_clear(&log.sum);
}
