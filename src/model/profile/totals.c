#include "model/profile/totals.h"

#include "model/profile/frame_roles.h"
#include "model/profile/programs.h"
#include "model/profile/tally.h"

enum { LEAST_GROWTH_TO_SWEEP = 2048, TEXT_BYTES_AN_ENTRY = 128 };
enum { MOST_SPARE_SAMPLES = 2 * LEAST_GROWTH_TO_SWEEP };

guint64 hc_totals_size(const struct hc_profile *totals)
{
    const struct hc_window *sum = &totals->sum;

    return hc_catalog_size(totals->catalog) + totals->catalog->text_bytes / TEXT_BYTES_AN_ENTRY +
           sum->samples->len + sum->waits->len + sum->triggers->len + sum->setting_changes->len +
           sum->renamed_threads->len + sum->process_times->len + sum->notes.all->len;
}

bool hc_totals_want_sweep(const struct hc_profile *totals, guint64 size_after_sweep)
{
    /* Growth by a fixed part keeps the cost of each addition constant. */
    return hc_totals_size(totals) > size_after_sweep + size_after_sweep / 4 + LEAST_GROWTH_TO_SWEEP;
}

static void note_folding(struct hc_profile *totals, const char *detail)
{
    hc_notes_add(&totals->sum.notes, HC_KEY_FOLDED, detail, 0);
}

/* Leaves one sample for each node. `moved` may be NULL, or give a new node for each old one. */
static void sum_by_node(struct hc_profile *totals, const struct hc_node *const *moved)
{
    const GPtrArray *nodes = totals->catalog->nodes;
    g_autofree struct hc_weight *weights = g_new0(struct hc_weight, nodes->len + 1);
    struct hc_window *sum = &totals->sum;

    for (guint i = 0; i < sum->samples->len; i++) {
        const struct hc_sample *sample = hc_window_sample(sum, i);

        hc_weight_add(&weights[(moved ? moved[sample->node->index] : sample->node)->index],
                      sample->weight);
    }
    if (sum->samples->len > nodes->len + MOST_SPARE_SAMPLES) /* the room that a burst has made */
        g_free(g_array_steal(sum->samples, NULL));
    g_array_set_size(sum->samples, 0);
    for (guint i = 0; i < nodes->len; i++) {
        struct hc_sample sample = {hc_window_end_ns(sum), nodes->pdata[i], NULL, weights[i], 0};

        if (!hc_weight_is_zero(sample.weight))
            g_array_append_val(sum->samples, sample);
    }
}

void hc_totals_sum_samples(struct hc_profile *totals)
{
    sum_by_node(totals, NULL);
    hc_waits_sum(totals->sum.waits, 0);
}

/* Python's functions and its interpreter's are folded apart, so that a lens can still tell them. */
static const struct hc_object *folded_object(struct hc_catalog *catalog,
                                             const struct hc_object *object)
{
    struct hc_object like = {
        .kind = object->is_script ? HC_OBJECT_INTERP : HC_OBJECT_NATIVE,
        .name = HC_NAME_FOLDED,
        .module = object->module && object->module->is_interpreter ? object->module : NULL,
        .is_script = object->is_script,
    };

    return hc_catalog_object(catalog, &like);
}

/* A new array that marks the frames of every sample's and every wait's stack. */
static bool *nodes_in_use(const struct hc_profile *totals)
{
    const GPtrArray *nodes = totals->catalog->nodes;
    g_autofree struct hc_weight *below = hc_tally_below(totals);
    bool *is_used = g_new0(bool, nodes->len + 1);

    for (guint i = 0; i < totals->sum.waits->len; i++)
        is_used[hc_wait_at(totals->sum.waits, i)->node->index] = true;
    for (guint i = nodes->len; i-- > 0;) {
        const struct hc_node *node = nodes->pdata[i];

        is_used[i] |= !hc_weight_is_zero(below[i]);
        if (is_used[i] && node->parent)
            is_used[node->parent->index] = true;
    }
    return is_used;
}

/*
 * Moves the samples and waits to stacks without source lines, and folds each object that
 * `is_folded` marks, unless that is NULL. A node that is alive stays, as it may yet get a name.
 */
static void simplify_stacks(struct hc_profile *totals, const struct hc_sweep *sweep,
                            const bool *is_folded)
{
    struct hc_catalog *catalog = totals->catalog;
    guint count = catalog->nodes->len;
    g_autofree bool *is_used = nodes_in_use(totals);
    g_autofree const struct hc_node **moved = g_new0(const struct hc_node *, count + 1);

    for (guint i = 0; i < count; i++) {
        const struct hc_node *node = catalog->nodes->pdata[i];
        const struct hc_node *parent = node->parent ? moved[node->parent->index] : NULL;
        const struct hc_object *object = is_folded && is_folded[node->object->index]
                                             ? folded_object(catalog, node->object)
                                             : node->object;
        bool is_unaffected = is_folded && parent == node->parent && object == node->object;
        bool stays = is_unaffected || hc_sweep_is_kept(sweep, HC_NODES, i);

        if (is_used[i])
            moved[i] = stays ? node : hc_catalog_node(catalog, parent, object, 0, NULL, node->end);
    }
    sum_by_node(totals, moved);
    for (guint i = 0; i < totals->sum.waits->len; i++) {
        struct hc_wait *wait = hc_wait_at(totals->sum.waits, i);

        wait->node = moved[wait->node->index];
    }
}

static int by_falling_total(const void *left, const void *right, void *context)
{
    const struct hc_tally *tallies = context;

    return hc_weight_compare(tallies[*(const guint *)left].total,
                             tallies[*(const guint *)right].total);
}

/* A new array that marks the coldest of the ended objects, or NULL while there are few enough. */
static bool *choose_objects_to_fold(const struct hc_profile *totals, const struct hc_sweep *sweep)
{
    guint objects = totals->catalog->objects->len;
    guint most = (guint)MAX(HC_MOST_ENDED_FUNCTIONS, totals->sum.settings[HC_TOP]);
    g_autofree struct hc_tally *tallies = hc_tally_objects(totals);
    g_autofree bool *has_fired = g_new0(bool, objects + 1);
    g_autoptr(GArray) ended = g_array_new(FALSE, FALSE, sizeof(guint));

    for (guint i = 0; i < totals->sum.triggers->len; i++)
        has_fired[g_array_index(totals->sum.triggers, struct hc_trigger, i).object->index] = true;
    for (guint i = 0; i < objects; i++)
        if (!hc_sweep_is_kept(sweep, HC_OBJECTS, i) &&
            (has_fired[i] || !hc_weight_is_zero(tallies[i].total)))
            g_array_append_val(ended, i);
    if (ended->len <= most)
        return NULL;

    bool *is_folded = g_new0(bool, objects);
    g_array_sort_with_data(ended, by_falling_total, tallies);
    for (guint i = most; i < ended->len; i++)
        is_folded[g_array_index(ended, guint, i)] = true;
    return is_folded;
}

static void fold_ended_objects(struct hc_profile *totals, const struct hc_sweep *sweep)
{
    g_autofree bool *is_folded = choose_objects_to_fold(totals, sweep);
    if (!is_folded)
        return;

    struct hc_window *sum = &totals->sum;
    simplify_stacks(totals, sweep, is_folded);
    for (guint i = 0; i < sum->triggers->len; i++) {
        struct hc_trigger *trigger = &g_array_index(sum->triggers, struct hc_trigger, i);

        if (is_folded[trigger->object->index])
            trigger->object = folded_object(totals->catalog, trigger->object);
    }
    note_folding(totals, "the coldest functions whose code is gone are one row, " HC_NAME_FOLDED);
}

/* Those that are alive would stay in the catalog anyway. */
static guint count_frames(const struct hc_profile *totals, const struct hc_sweep *sweep)
{
    g_autofree struct hc_weight *below = hc_tally_below(totals);
    guint frames = 0;

    for (guint i = 0; i < totals->catalog->nodes->len; i++)
        frames += !hc_weight_is_zero(below[i]) && !hc_sweep_is_kept(sweep, HC_NODES, i);
    return frames;
}

/* Tells apart each Python function's interpreting and its native time. `roles` may be NULL. */
static gint64 script_time_of(const struct hc_node *node, const struct hc_frame_role *roles)
{
    if (!roles || !roles[node->index].script)
        return -1;
    return 2 * (gint64)roles[node->index].script->index +
           hc_role_is_native(node, roles[node->index]);
}

/* Equals stay in the order of their nodes. */
static int by_function_and_end(const void *left, const void *right, void *roles)
{
    const struct hc_node *a = ((const struct hc_sample *)left)->node;
    const struct hc_node *b = ((const struct hc_sample *)right)->node;
    gint64 script_order = script_time_of(a, roles) - script_time_of(b, roles);

    return (a->object->index > b->object->index) - (a->object->index < b->object->index)
               ?: (script_order > 0) - (script_order < 0)
               ?: (int)a->end - (int)b->end;
}

/*
 * Joins stacks that end in one function until they weigh `enough_ns`. One of them, picked with a
 * chance that follows its weight, gets the samples of all. So each function's own time stays exact,
 * and its callers' totals stay right on average.
 */
static void join_light_stacks(GArray *samples, const struct hc_sweep *sweep, guint64 enough_ns,
                              struct hc_frame_role *roles, GRand *random)
{
    struct hc_sample *joined = NULL;
    guint kept = 0;

    for (guint i = 0; i < samples->len; i++) {
        struct hc_sample sample = g_array_index(samples, struct hc_sample, i);
        bool awaits_name =
            sample.node->provisional && hc_sweep_is_kept(sweep, HC_NODES, sample.node->index);
        bool is_light = sample.weight.cpu_ns < enough_ns && !awaits_name;

        if (is_light && joined && joined->weight.cpu_ns < enough_ns &&
            by_function_and_end(joined, &sample, roles) == 0) {
            hc_weight_add(&joined->weight, sample.weight);
            if (g_rand_double(random) * (double)joined->weight.cpu_ns <
                (double)sample.weight.cpu_ns)
                joined->node = sample.node;
            continue;
        }
        g_array_index(samples, struct hc_sample, kept++) = sample;
        if (is_light)
            joined = &g_array_index(samples, struct hc_sample, kept - 1);
    }
    g_array_set_size(samples, kept);
}

static void fold_stacks(struct hc_profile *totals, const struct hc_sweep *sweep)
{
    const guint frames_wanted = HC_MOST_TOTALS_FRAMES / 2;
    struct hc_window *sum = &totals->sum;

    if (count_frames(totals, sweep) <= HC_MOST_TOTALS_FRAMES)
        return;
    simplify_stacks(totals, sweep, NULL);

    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)sum->sampled.count);
    g_autofree struct hc_frame_role *roles =
        totals->catalog->has_scripts ? hc_frame_roles(totals->catalog) : NULL;
    g_array_sort_with_data(sum->samples, by_function_and_end, roles);
    for (guint stacks = sum->samples->len;
         stacks > 0 && count_frames(totals, sweep) > frames_wanted; stacks /= 2) {
        join_light_stacks(sum->samples, sweep, sum->sampled.cpu_ns / stacks + 1, roles, random);
        note_folding(totals, "the coldest stacks were joined, so `total` is an estimate");
    }
}

static int by_falling_ns(const void *left, const void *right)
{
    const struct hc_wait *a = left;
    const struct hc_wait *b = right;

    return (a->ns < b->ns) - (a->ns > b->ns);
}

/* Each would keep its thread and its process in the catalog. */
static void fold_waits_of_ended_threads(GArray *waits, const struct hc_sweep *sweep)
{
    guint ended = 0;

    g_array_sort(waits, by_falling_ns);
    for (guint i = 0; i < waits->len; i++) {
        struct hc_wait *wait = hc_wait_at(waits, i);

        if (wait->thread && !hc_sweep_is_kept(sweep, HC_THREADS, wait->thread->index) &&
            ++ended > HC_MOST_WAITS_OF_ENDED_THREADS)
            wait->thread = NULL;
    }
    hc_waits_sum(waits, 0);
}

/* The shortest waits lose their threads, and if need be their stacks. No time is lost. */
static void fold_waits(struct hc_profile *totals, const struct hc_sweep *sweep)
{
    GArray *waits = totals->sum.waits;

    hc_waits_sum(waits, 0);
    if (waits->len > HC_MOST_WAITS_OF_ENDED_THREADS)
        fold_waits_of_ended_threads(waits, sweep);
    if (waits->len <= HC_MOST_TOTALS_WAITS)
        return;
    g_array_sort(waits, by_falling_ns);
    for (guint i = HC_MOST_TOTALS_WAITS / 2; i < waits->len; i++)
        hc_wait_at(waits, i)->thread = NULL;
    hc_waits_sum(waits, 0);
    if (waits->len <= HC_MOST_TOTALS_WAITS)
        return;

    const struct hc_object *rest =
        hc_catalog_object(totals->catalog, &(struct hc_object){.name = HC_NAME_FOLDED});
    g_array_sort(waits, by_falling_ns);
    for (guint i = HC_MOST_TOTALS_WAITS - HC_WAIT_KINDS; i < waits->len; i++) {
        hc_wait_at(waits, i)->thread = NULL;
        hc_wait_at(waits, i)->node =
            hc_catalog_node(totals->catalog, NULL, rest, 0, NULL, HC_STACK_WHOLE);
    }
    hc_waits_sum(waits, 0);
    note_folding(totals, "the shortest waits are one row, " HC_NAME_FOLDED);
}

static void fold_triggers(struct hc_profile *totals)
{
    GArray *triggers = totals->sum.triggers;
    g_autoptr(GHashTable) first_of = g_hash_table_new(NULL, NULL);
    guint kept = 0;

    for (guint i = 0; i < triggers->len; i++) {
        struct hc_trigger trigger = g_array_index(triggers, struct hc_trigger, i);
        struct hc_trigger *first = g_hash_table_lookup(first_of, trigger.object);

        if (first && i + HC_LATEST_TRIGGERS < triggers->len) {
            first->repeats += 1 + trigger.repeats;
            continue;
        }
        g_array_index(triggers, struct hc_trigger, kept) = trigger;
        if (!first)
            g_hash_table_insert(first_of, (void *)trigger.object,
                                &g_array_index(triggers, struct hc_trigger, kept));
        kept++;
    }
    g_array_set_size(triggers, kept);
}

static void fold_compiles(struct hc_profile *totals, const struct hc_sweep *sweep)
{
    GPtrArray *compiles = totals->sum.compiles;
    guint ended = 0;
    guint kept = 0;

    for (guint i = 0; i < compiles->len; i++)
        ended += !hc_sweep_is_kept(sweep, HC_COMPILES, hc_index_of(compiles->pdata[i]));
    if (ended > HC_MOST_TOTALS_COMPILES)
        note_folding(totals, "the oldest compile attempts are left out");
    for (guint i = 0; i < compiles->len; i++) {
        if (ended > HC_MOST_TOTALS_COMPILES &&
            !hc_sweep_is_kept(sweep, HC_COMPILES, hc_index_of(compiles->pdata[i])))
            ended--;
        else
            compiles->pdata[kept++] = compiles->pdata[i];
    }
    g_ptr_array_set_size(compiles, (gint)kept);
}

static void fold_notes(struct hc_profile *totals)
{
    struct hc_notes all = totals->sum.notes;

    if (all.all->len <= 2 * HC_MOST_TOTALS_NOTES)
        return;
    totals->sum.notes = hc_notes_new();
    for (guint i = 0; i < all.all->len; i++) {
        const struct hc_run_note *note = all.all->pdata[i];

        hc_notes_add(&totals->sum.notes, note->key, i < HC_MOST_TOTALS_NOTES ? note->detail : NULL,
                     note->count);
    }
    hc_notes_clear(&all);
    note_folding(totals, "later notes have lost their details");
}

void hc_totals_fold(struct hc_profile *totals, struct hc_sweep *sweep)
{
    struct hc_window *sum = &totals->sum;

    /* The catalog and the settings show what these led to. */
    g_ptr_array_set_size(sum->processes, 0);
    g_ptr_array_set_size(sum->freed_compiles, 0);
    g_ptr_array_set_size(sum->renamed_threads, 0);
    g_ptr_array_set_size(sum->named_nodes, 0);
    g_array_set_size(sum->setting_changes, 0);

    hc_sweep_trace(sweep);
    sum_by_node(totals, NULL);
    fold_compiles(totals, sweep);
    fold_ended_objects(totals, sweep);
    fold_stacks(totals, sweep);
    fold_waits(totals, sweep);
    fold_triggers(totals);
    hc_programs_fold(totals, sweep);
    fold_notes(totals);

    /* A charge is no reason to keep its object. */
    GArray *charges = g_steal_pointer(&sum->charges);
    hc_window_keep(sum, sweep);
    hc_sweep_trace(sweep);
    for (guint i = charges ? charges->len : 0; i-- > 0;)
        if (!hc_sweep_is_kept(sweep, HC_OBJECTS,
                              g_array_index(charges, struct hc_charge, i).object->index))
            g_array_remove_index_fast(charges, i);
    sum->charges = charges;
}
