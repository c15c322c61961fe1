#include "views/diff/paths.h"

#include "views/diff/noise.h"
#include "views/export/numbering.h"
#include "views/shared/summary.h"

/* The chances of a false alarm: in any path's total, and in where a changed function changed. */
static const double RISK_FOR_ALL_TOTALS = 0.01;
static const double RISK_WITHIN_A_FUNCTION = 0.05;

static guint extend(GArray *paths, GHashTable *numbering, guint parent, int pair)
{
    struct hc_path path = {.parent = parent, .pair = pair};
    guint index;

    if (hc_numbering_add(numbering, (struct hc_tuple){{parent, (guint)pair}}, &index))
        g_array_append_val(paths, path);
    return index;
}

/* A new array of each node's time with its callees'. A selection leaves nodes that have none. */
static guint64 *totals_by_node(const GPtrArray *nodes, const struct hc_weight *self)
{
    guint64 *totals_ns = g_new0(guint64, nodes->len);

    for (guint i = nodes->len; i-- > 0;) {
        const struct hc_node *node = nodes->pdata[i];

        totals_ns[i] += self[i].cpu_ns;
        if (node->parent)
            totals_ns[node->parent->index] += totals_ns[i];
    }
    return totals_ns;
}

static void add_run(GArray *paths, GHashTable *numbering, const struct hc_comparison *comparison,
                    enum hc_side side)
{
    const GPtrArray *nodes = comparison->profiles[side]->catalog->nodes;
    g_autofree struct hc_weight *self = hc_tally_self(comparison->profiles[side]);
    g_autofree guint64 *totals_ns = totals_by_node(nodes, self);
    g_autofree guint *path_of = g_new0(guint, nodes->len);

    for (guint i = 0; i < nodes->len; i++) {
        const struct hc_node *node = nodes->pdata[i];
        guint parent = 0;

        if (totals_ns[i] == 0)
            continue;
        if (node->parent)
            parent = path_of[node->parent->index];
        else if (node->end != HC_STACK_WHOLE)
            parent = extend(paths, numbering, 0, HC_CALLERS_UNKNOWN);
        path_of[i] = extend(paths, numbering, parent,
                            (int)comparison->pairing.numbers[side][node->object->index]);
        hc_weight_add(&hc_path_at(paths, path_of[i])->self[side], self[i]);
    }
}

static void add_up_totals(GArray *paths, enum hc_side side)
{
    for (guint i = paths->len; i-- > 0;) {
        struct hc_path *path = hc_path_at(paths, i);

        hc_weight_add(&path->total[side], path->self[side]);
        if (i > 0)
            hc_weight_add(&hc_path_at(paths, path->parent)->total[side], path->total[side]);
    }
}

static double both_seconds(const struct hc_weight weights[HC_SIDES])
{
    return hc_seconds(weights[HC_OLD].cpu_ns) + hc_seconds(weights[HC_NEW].cpu_ns);
}

/* A path that has all the time of the function that calls it is no new test. */
static bool repeats_caller(const GArray *paths, const struct hc_path *path)
{
    const struct hc_path *caller = hc_path_at(paths, path->parent);

    return path->parent > 0 && path->total[HC_OLD].cpu_ns == caller->total[HC_OLD].cpu_ns &&
           path->total[HC_NEW].cpu_ns == caller->total[HC_NEW].cpu_ns;
}

static void judge_totals(GArray *paths, const struct hc_comparison *comparison)
{
    double tested_seconds = 0;
    guint tests = 0;

    for (guint i = 1; i < paths->len; i++) {
        if (!repeats_caller(paths, hc_path_at(paths, i))) {
            tested_seconds += both_seconds(hc_path_at(paths, i)->total);
            tests++;
        }
    }
    hc_path_at(paths, 0)->total_changed = comparison->whole.significant;
    for (guint i = 1; i < paths->len; i++) {
        struct hc_path *path = hc_path_at(paths, i);
        double share = both_seconds(path->total) / tested_seconds;

        path->total_changed =
            repeats_caller(paths, path)
                ? hc_path_at(paths, path->parent)->total_changed
                : hc_comparison_part_changed(comparison, path->total,
                                             hc_risk_of_one(RISK_FOR_ALL_TOTALS, share, tests));
    }
}

/* Whether the times moved as the function's did, and by more than a machine's speed may. */
static bool moved_with(const struct hc_difference *function, const struct hc_weight self[HC_SIDES],
                       double noise)
{
    enum hc_side longer = hc_difference_seconds(function) > 0 ? HC_NEW : HC_OLD;

    return (double)self[longer].cpu_ns > (1 + noise) * (double)self[!longer].cpu_ns;
}

/*
 * Finds where a function's own time changed, among the `places` in which it has any: in those that
 * show it by themselves, and in the others if they show it together, or no single one does.
 */
static void locate_change(const struct hc_difference *function, const GPtrArray *places,
                          const struct hc_comparison *comparison)
{
    struct hc_weight others[HC_SIDES] = {0};
    double noise = comparison->rules.noise;
    bool is_located = false;

    for (guint i = 0; i < places->len; i++) {
        struct hc_path *path = places->pdata[i];
        double share = both_seconds(path->self) / both_seconds(function->pair.self);

        path->self_changed =
            moved_with(function, path->self, noise) &&
            hc_comparison_part_changed(comparison, path->self,
                                       hc_risk_of_one(RISK_WITHIN_A_FUNCTION, share, places->len));
        is_located |= path->self_changed;
        for (enum hc_side side = HC_OLD; side < HC_SIDES && !path->self_changed; side++)
            hc_weight_add(&others[side], path->self[side]);
    }
    if (is_located && !(moved_with(function, others, noise) &&
                        hc_comparison_part_changed(comparison, others, RISK_WITHIN_A_FUNCTION)))
        return;
    for (guint i = 0; i < places->len; i++) {
        struct hc_path *path = places->pdata[i];

        path->self_changed = moved_with(function, path->self, noise);
    }
}

static void judge_own_times(GArray *paths, const struct hc_comparison *comparison)
{
    const struct hc_difference *functions = (const void *)comparison->functions->data;
    g_autofree GPtrArray **places = g_new0(GPtrArray *, comparison->pairing.pairs->len);

    for (guint i = 0; i < comparison->significant; i++)
        places[functions[i].pair.number] = g_ptr_array_new();
    for (guint i = 0; i < paths->len; i++) {
        struct hc_path *path = hc_path_at(paths, i);

        if (both_seconds(path->self) > 0 && places[path->pair])
            g_ptr_array_add(places[path->pair], path);
    }
    for (guint i = 0; i < comparison->significant; i++) {
        locate_change(&functions[i], places[functions[i].pair.number], comparison);
        g_ptr_array_unref(places[functions[i].pair.number]);
    }
}

GArray *hc_paths_of(const struct hc_comparison *comparison)
{
    GArray *paths = g_array_new(FALSE, FALSE, sizeof(struct hc_path));
    g_autoptr(GHashTable) numbering = hc_numbering_new();
    struct hc_path whole = {.pair = HC_WHOLE_PROGRAM};

    g_array_append_val(paths, whole);
    for (enum hc_side side = HC_OLD; side < HC_SIDES; side++) {
        add_run(paths, numbering, comparison, side);
        add_up_totals(paths, side);
    }
    judge_totals(paths, comparison);
    judge_own_times(paths, comparison);
    return paths;
}
