#include "views/top/ranking.h"

#include "views/shared/functions.h"
#include "views/shared/modules.h"

#include <string.h>

const char *const hc_order_names[HC_ORDERS] = {"heat", "self", "total", "fired", "name"};

static double score_of(const struct hc_ranked *ranked, enum hc_sort_order order)
{
    switch (order) {
    case HC_BY_HEAT:
        return ranked->heat;
    case HC_BY_SELF:
        return (double)ranked->self_ns;
    case HC_BY_TOTAL:
        return (double)ranked->total_ns;
    case HC_BY_FIRED:
        return ranked->track->has_fired ? (double)ranked->track->last_trigger_ns : -1;
    default:
        return 0;
    }
}

static int compare(const void *left, const void *right, void *context)
{
    const struct hc_ranked *a = left;
    const struct hc_ranked *b = right;
    enum hc_sort_order order = *(const enum hc_sort_order *)context;

    if (order == HC_BY_NAME)
        return g_ascii_strcasecmp(a->object->name, b->object->name);
    return (score_of(a, order) < score_of(b, order)) - (score_of(a, order) > score_of(b, order));
}

static struct hc_ranked ranked_of(const struct hc_watch *watch, const struct hc_object *object)
{
    const struct hc_track *track = hc_track_of(&watch->tracks, object);

    return (struct hc_ranked){object, track, .heat = hc_tracks_past(&watch->tracks, track, 0)};
}

GArray *hc_rank_functions(const struct hc_watch *watch, enum hc_sort_order order,
                          const char *filter)
{
    struct hc_profile shown = hc_lens_copy(watch->lens, watch->profile);
    g_autoptr(GArray) functions = hc_functions_of(&shown);
    GArray *ranking = g_array_new(FALSE, FALSE, sizeof(struct hc_ranked));

    for (guint i = 0; i < functions->len; i++) {
        const struct hc_function *function = &g_array_index(functions, struct hc_function, i);
        const struct hc_object *object = function->object;
        struct hc_ranked ranked = ranked_of(watch, object);

        ranked.self_ns = function->tally.self.cpu_ns;
        ranked.total_ns = function->tally.total.cpu_ns;
        ranked.waited = function->tally.waited;
        ranked.native_ns = function->native.cpu_ns;
        if (strcasestr(object->name, filter) ||
            (object->is_script && strcasestr(hc_script_file(object), filter)) ||
            (object->module && strcasestr(object->module->name, filter)))
            g_array_append_val(ranking, ranked);
    }
    g_array_sort_with_data(ranking, compare, &order); /* stable, so ties go by self time */
    hc_window_clear(&shown.sum);
    return ranking;
}

/* Returns the place in `callers` of the function that called `node`, counting from 1. */
static guint place_of_caller(const struct hc_node *node, GArray *callers, GHashTable *places)
{
    const struct hc_object *caller = node->parent->object;
    const struct hc_object *source = hc_object_source(caller);

    if (!g_hash_table_contains(places, source)) {
        g_array_append_vals(callers, &(struct hc_ranked){.object = caller}, 1);
        g_hash_table_insert(places, (void *)source, GUINT_TO_POINTER(callers->len));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(places, source));
}

GArray *hc_rank_callers(const struct hc_watch *watch, const struct hc_object *callee)
{
    struct hc_profile shown = hc_lens_copy(watch->lens, watch->profile);
    const GPtrArray *nodes = shown.catalog->nodes;
    GArray *callers = g_array_new(FALSE, FALSE, sizeof(struct hc_ranked));
    g_autoptr(GHashTable) places = g_hash_table_new(hc_function_hash, hc_function_equal);
    g_autofree struct hc_weight *self = hc_tally_self(&shown);
    g_autofree guint *entered_from = g_new0(guint, nodes->len); /* 0 outside the callee */

    g_array_append_vals(callers, &(struct hc_ranked){0}, 1); /* for the outermost frames */
    for (guint i = 0; i < nodes->len; i++) {
        const struct hc_node *node = nodes->pdata[i];
        guint place = node->parent ? entered_from[node->parent->index] : 0;

        if (!place && hc_function_equal(hc_object_source(node->object), hc_object_source(callee)))
            place = node->parent ? place_of_caller(node, callers, places) : 1;
        if (place)
            g_array_index(callers, struct hc_ranked, place - 1).total_ns += self[i].cpu_ns;
        entered_from[i] = place;
    }
    g_array_sort_with_data(callers, compare, &(enum hc_sort_order){HC_BY_TOTAL});
    while (callers->len > 0 && !g_array_index(callers, struct hc_ranked, callers->len - 1).total_ns)
        g_array_set_size(callers, callers->len - 1);
    hc_window_clear(&shown.sum);
    return callers;
}
