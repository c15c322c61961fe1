#include "views/report/tree.h"

#include "views/shared/cells.h"
#include "views/shared/functions.h"
#include "views/shared/printout.h"
#include "views/shared/view_json.h"

#include <string.h>

enum { TOTAL, SELF, WAITS, FUNCTION, MODULE, COLUMNS };
enum { WIDEST_INDENT = 60, NARROWEST_INDENT = 4, ROOM_BESIDE_INDENT = 48 };

/* All the frames that one path of functions leads to. */
struct tree_call {
    struct tree_call *caller; /* the root for an outermost one */
    const struct hc_object *function;
    bool is_cut; /* outermost only because its callers are unknown */

    guint index;
    guint depth;
    bool recurses;
    struct hc_tally tally;
    GSList *callees;
};

static guint hash_call(const void *key)
{
    const struct tree_call *call = key;

    return call->caller->index * 65599 + call->function->index;
}

static gboolean is_same_call(const void *left, const void *right)
{
    const struct tree_call *a = left;
    const struct tree_call *b = right;

    return a->caller == b->caller && a->function == b->function && a->is_cut == b->is_cut;
}

static int by_rising_time(const void *left, const void *right)
{
    const struct tree_call *a = left;
    const struct tree_call *b = right;

    return hc_weight_compare(b->tally.total, a->tally.total)
               ?: strcmp(b->function->name, a->function->name);
}

/* A new array of every call, the root first. Its `callees` are not yet filled. */
static GPtrArray *merge_frames(const struct hc_profile *profile)
{
    GPtrArray *calls = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) known = g_hash_table_new(hash_call, is_same_call);
    g_autofree struct hc_weight *below = hc_tally_below(profile);
    g_autofree guint *function_of = hc_functions_by_node(profile);
    g_autofree struct hc_weight *self = hc_tally_self(profile);
    g_autofree struct hc_waited *waited = hc_tally_waited_below(profile);
    g_autofree guint *call_of = g_new0(guint, profile->catalog->nodes->len);

    g_ptr_array_add(calls, g_new0(struct tree_call, 1));
    for (guint i = 0; i < profile->catalog->nodes->len; i++) {
        const struct hc_node *node = profile->catalog->nodes->pdata[i];
        struct tree_call *caller = calls->pdata[node->parent ? call_of[node->parent->index] : 0];
        struct tree_call like = {caller, profile->catalog->objects->pdata[function_of[i]],
                                 .is_cut = !node->parent && node->end != HC_STACK_WHOLE,
                                 .index = calls->len, .depth = caller->depth + 1};

        if (hc_weight_is_zero(below[i]))
            continue;

        struct tree_call *call =
            like.function == caller->function ? caller : g_hash_table_lookup(known, &like);
        if (!call) {
            call = g_memdup2(&like, sizeof like);
            g_ptr_array_add(calls, call);
            g_hash_table_add(known, call);
        }
        if (call == caller)
            call->recurses = true;
        else
            hc_weight_add(&call->tally.total, below[i]);
        if (call != caller && waited)
            hc_waited_add(&call->tally.waited, &waited[i]);
        hc_weight_add(&call->tally.self, self[node->index]);
        call_of[i] = call->index;
    }
    return calls;
}

/* A new array of the calls to show: each before its callees, and those by falling time. */
static GPtrArray *in_order(GPtrArray *calls, const struct hc_summary *summary, double least_share)
{
    /* Keeps a call that is at the limit but for rounding. */
    static const double SLACK = 1e-12;
    GPtrArray *shown = g_ptr_array_new();

    for (guint i = 1; i < calls->len; i++) {
        struct tree_call *call = calls->pdata[i];

        if (hc_summary_share(summary, call->tally.total) + SLACK >= least_share)
            call->caller->callees = g_slist_prepend(call->caller->callees, call);
    }

    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, calls->pdata[0]);
    while (pending->len > 0) {
        struct tree_call *call = g_ptr_array_steal_index(pending, pending->len - 1);
        g_autoptr(GSList) callees = g_slist_sort(g_steal_pointer(&call->callees), by_rising_time);

        if (call->function)
            g_ptr_array_add(shown, call);
        for (const GSList *callee = callees; callee; callee = callee->next)
            g_ptr_array_add(pending, callee->data);
    }
    return shown;
}

static char *shorten_indented(const char *text, int width)
{
    int indent = MIN((int)strspn(text, " "), width - 1);
    g_autofree char *name = hc_function_name_shorten(text + strspn(text, " "), width - indent);

    return g_strdup_printf("%*s%s", indent, "", name);
}

static const struct hc_column columns[COLUMNS] = {
    [TOTAL] = {.title = "total"},
    [SELF] = {"self", .drop_order = 2},
    [WAITS] = HC_WAITS_COLUMN,
    [FUNCTION] = {"function", shorten_indented, .weight = 6, .least_width = 60},
    [MODULE] = HC_MODULE_COLUMN,
};

/* Indents by `step` a level. Past `room` it starts again from the left, and gives the depth. */
static void add_call(struct hc_table *table, const struct hc_summary *summary,
                     const struct tree_call *call, guint step, guint room)
{
    guint indent = (call->depth - 1) * step;
    g_autofree char *depth = indent < room ? g_strdup("") : g_strdup_printf("[%u] ", call->depth);

    hc_table_add_row(table);
    hc_cell_share(table, TOTAL, hc_summary_share(summary, call->tally.total));
    if (!hc_weight_is_zero(call->tally.self))
        hc_cell_marked_share(table, SELF, hc_summary_share(summary, call->tally.self));
    hc_table_set(table, FUNCTION, HC_PLAIN, "%*s%s%s%s%s%s", (int)(indent % room), "", depth,
                 call->function->name, hc_function_suffix(call->function),
                 call->recurses ? " [recursive]" : "", call->is_cut ? " [callers unknown]" : "");
    hc_cell_waits(table, WAITS, &call->tally);
    hc_cell_module(table, MODULE, call->function);
}

void hc_tree_print(const struct hc_profile *profile, double least_share, FILE *stream)
{
    struct hc_printout printout = hc_printout_begin(profile, stream);
    g_autoptr(GPtrArray) calls = merge_frames(profile);
    g_autoptr(GPtrArray) shown = in_order(calls, &printout.summary, least_share);
    struct hc_table *table = hc_table_new(columns, COLUMNS);
    guint room = WIDEST_INDENT;
    guint deepest = 0;
    guint left_out = calls->len - 1 - shown->len;

    if (printout.terminal.width)
        room = CLAMP(printout.terminal.width - ROOM_BESIDE_INDENT, NARROWEST_INDENT, WIDEST_INDENT);
    for (guint i = 0; i < shown->len; i++)
        deepest = MAX(deepest, ((const struct tree_call *)shown->pdata[i])->depth);
    for (guint i = 0; i < shown->len; i++)
        add_call(table, &printout.summary, shown->pdata[i], 2 * deepest <= room ? 2 : 1, room);
    hc_printout_add_unseen(&printout, table, TOTAL, FUNCTION);
    hc_printout_take_table(&printout, table);
    if (left_out > 0)
        hc_printout_say(&printout, HC_PLAIN, "  and ",
                        "%u more call%s under %g%%; see --min-percent", left_out,
                        hc_plural(left_out), 100 * least_share);
    hc_printout_end(&printout);
}

/* A flat list, since JSON readers refuse nesting as deep as a stack can be. */
void hc_tree_print_json(const struct hc_profile *profile, double least_share, FILE *stream)
{
    struct hc_summary summary = hc_summary_for_json(profile);
    g_autoptr(GPtrArray) calls = merge_frames(profile);
    g_autoptr(GPtrArray) shown = in_order(calls, &summary, least_share);
    g_autofree guint *place_of = g_new0(guint, calls->len);
    json_t *report = hc_view_json(profile, &summary);
    json_t *array = hc_json_put_array(report, "tree");

    for (guint i = 0; i < shown->len; i++) {
        const struct tree_call *call = shown->pdata[i];
        json_t *entry = hc_json_append_object(array);

        place_of[call->index] = i;
        hc_view_put_identity(entry, call->function);
        hc_view_put_tally(entry, &summary, call->tally);
        hc_json_put_count(entry, "depth", call->depth);
        json_object_set_new(entry, "parent",
                            call->depth > 1 ? json_integer(place_of[call->caller->index])
                                            : json_null());
        hc_json_put_bool(entry, "recurses", call->recurses);
        hc_json_put_bool(entry, "cut", call->is_cut);
    }
    hc_json_print(report, stream);
}
