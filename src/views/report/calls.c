#include "views/report/calls.h"

#include "model/profile/weighing.h"
#include "views/shared/cells.h"
#include "views/shared/functions.h"
#include "views/shared/printout.h"
#include "views/shared/view_json.h"

#include <string.h>

enum { TOTAL, OF_IT, RECURSIVE, WAITS, FUNCTION, MODULE, COLUMNS };

static const struct hc_column columns[COLUMNS] = {
    [TOTAL] = {.title = "total"},
    [OF_IT] = {"of it", .drop_order = 3},
    [RECURSIVE] = {"recursive", .drop_order = 2},
    [WAITS] = HC_WAITS_COLUMN,
    [FUNCTION] = HC_FUNCTION_COLUMN,
    [MODULE] = HC_MODULE_COLUMN,
};

static const struct wording {
    const char *one;
    const char *many;
    const char *label;
    const char *no_function;
} wordings[] = {
    [HC_CALLERS] = {"caller", "callers", "callers of ", "(no caller)"},
    [HC_CALLEES] = {"callee", "callees", "callees of ", "(self)"},
};

struct call {
    const struct hc_object *function;
    struct hc_weight weight;
    struct hc_weight recursive; /* of stacks that hold this call, but went to another row */
    struct hc_tally tally;      /* of the callee, under this call */
};

struct calls {
    GPtrArray *subjects; /* an object for each function that the names mean */
    struct hc_tally tally;
    GArray *rows;
    struct hc_weight no_function; /* with no caller, or in no callee */
};

static int by_falling_time(const void *left, const void *right)
{
    const struct call *a = left;
    const struct call *b = right;

    return hc_weight_compare(a->weight, b->weight)
               ?: hc_weight_compare(a->recursive, b->recursive)
                  ?: strcmp(a->function->name, b->function->name);
}

static bool is_subject(GHashTable *names, const struct hc_node *node)
{
    return node && g_hash_table_contains(names, node->object->name);
}

/* The function at the far end of the call that made this frame, if that call is one to list. */
static guint other_end(GHashTable *names, enum hc_direction direction, const guint *function_of,
                       const struct hc_node *node)
{
    if (direction == HC_CALLEES)
        return is_subject(names, node->parent) ? function_of[node->index] : HC_NO_GROUP;
    return is_subject(names, node) && node->parent ? function_of[node->parent->index] : HC_NO_GROUP;
}

static void find_subjects(struct calls *calls, const struct hc_profile *profile, GHashTable *names,
                          const guint *function_of)
{
    g_autofree struct hc_weight *below = hc_tally_below(profile);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    g_autofree struct hc_weight *self = hc_tally_self(profile);
    for (guint i = 0; i < profile->catalog->nodes->len; i++) {
        const struct hc_node *node = profile->catalog->nodes->pdata[i];
        const struct hc_object *function = profile->catalog->objects->pdata[function_of[i]];

        if (!is_subject(names, node) || hc_weight_is_zero(below[i]))
            continue;
        hc_weight_add(&calls->tally.self, self[node->index]);
        if (g_hash_table_add(seen, (void *)function))
            g_ptr_array_add(calls->subjects, (void *)function);
    }
}

/* Gives each row the callee's own time in it, and its waits. */
static struct hc_tally *tally_rows(const struct hc_profile *profile, GHashTable *names,
                                   enum hc_direction direction, const guint *function_of,
                                   const guint *row_of)
{
    const struct hc_window *sum = &profile->sum;
    struct hc_tally *tallies = g_new0(struct hc_tally, profile->catalog->objects->len + 1);

    for (guint i = 0; i < sum->samples->len; i++) {
        const struct hc_sample *sample = hc_window_sample(sum, i);
        const struct hc_wait *wait = hc_wait_of_sample(sum, i);
        guint row = row_of[sample->node->index];

        if (row == HC_NO_GROUP)
            continue;
        hc_weight_add(&tallies[row].total, sample->weight);
        if (direction == HC_CALLERS ? is_subject(names, sample->node)
                                    : function_of[sample->node->index] == row)
            hc_weight_add(&tallies[row].self, sample->weight);
        if (wait)
            tallies[row].waited.ns[wait->kind] += wait->ns;
    }
    return tallies;
}

static struct calls calls_of(const struct hc_profile *profile, GHashTable *names,
                             enum hc_direction direction)
{
    guint none = profile->catalog->objects->len;
    g_autofree guint *function_of = hc_functions_by_node(profile);
    g_autofree guint *call_of = g_new(guint, profile->catalog->nodes->len);
    g_autofree guint *row_of =
        g_new(guint, profile->catalog->nodes->len); /* takes a node's own samples */

    for (guint i = 0; i < profile->catalog->nodes->len; i++) {
        const struct hc_node *node = profile->catalog->nodes->pdata[i];
        guint inherited = node->parent ? row_of[node->parent->index] : HC_NO_GROUP;

        call_of[i] = other_end(names, direction, function_of, node);
        if (direction == HC_CALLEES && is_subject(names, node))
            row_of[i] = none;
        else if (direction == HC_CALLEES)
            row_of[i] = call_of[i] == HC_NO_GROUP ? inherited : call_of[i];
        else if (inherited == HC_NO_GROUP && is_subject(names, node))
            row_of[i] = node->parent ? call_of[i] : none;
        else
            row_of[i] = inherited;
    }

    g_autofree struct hc_tally *by_row = tally_rows(profile, names, direction, function_of, row_of);
    g_autofree struct hc_tally *by_call = hc_tally_groups(profile, call_of, none);
    struct calls calls = {
        .subjects = g_ptr_array_new(),
        .tally = {.total = by_row[none].total, .waited = by_row[none].waited},
        .rows = g_array_new(FALSE, FALSE, sizeof(struct call)),
        .no_function = by_row[none].total,
    };
    for (guint i = 0; i < none; i++) {
        struct hc_weight own = by_row[i].total;
        struct hc_weight all = by_call[i].total;
        struct call call = {profile->catalog->objects->pdata[i],
                            own,
                            {all.count - own.count, all.cpu_ns - own.cpu_ns},
                            by_row[i]};

        hc_weight_add(&calls.tally.total, own);
        hc_waited_add(&calls.tally.waited, &by_row[i].waited);
        if (!hc_weight_is_zero(all))
            g_array_append_val(calls.rows, call);
    }
    g_array_sort(calls.rows, by_falling_time);
    find_subjects(&calls, profile, names, function_of);
    return calls;
}

static void clear_calls(struct calls *calls)
{
    g_ptr_array_unref(calls->subjects);
    g_array_unref(calls->rows);
}

static void add_row(struct hc_table *table, const struct hc_printout *printout,
                    const struct calls *calls, struct hc_weight weight)
{
    hc_table_add_row(table);
    if (hc_weight_is_zero(weight))
        return;
    hc_cell_marked_share(table, TOTAL, hc_summary_share(&printout->summary, weight));
    hc_cell_share(table, OF_IT, hc_weight_fraction(weight, calls->tally.total));
}

static void say_subject(struct hc_printout *printout, const struct calls *calls, const char *label)
{
    const struct hc_object *first = calls->subjects->pdata[0];
    g_autofree char *title =
        calls->subjects->len == 1
            ? g_strdup(first->name)
            : g_strdup_printf("%s and %u more of that name", first->name, calls->subjects->len - 1);

    hc_printout_say_function(printout, label, title, calls->tally);
}

void hc_calls_print(const struct hc_profile *profile, GHashTable *names,
                    enum hc_direction direction, size_t most_rows, FILE *stream)
{
    const struct wording *wording = &wordings[direction];
    struct calls calls = calls_of(profile, names, direction);
    struct hc_printout printout = hc_printout_begin(profile, stream);
    struct hc_table *table = hc_table_new(columns, COLUMNS);
    struct hc_weight rest = {0};

    say_subject(&printout, &calls, wording->label);
    if (!hc_weight_is_zero(calls.no_function)) {
        add_row(table, &printout, &calls, calls.no_function);
        hc_table_set(table, FUNCTION, HC_FAINT, "%s", wording->no_function);
    }
    for (guint i = 0; i < calls.rows->len; i++) {
        const struct call *call = &g_array_index(calls.rows, struct call, i);

        if (i >= most_rows) {
            hc_weight_add(&rest, call->weight);
            continue;
        }
        add_row(table, &printout, &calls, call->weight);
        if (!hc_weight_is_zero(call->recursive))
            hc_cell_share(table, RECURSIVE, hc_summary_share(&printout.summary, call->recursive));
        hc_cell_waits(table, WAITS, &call->tally);
        hc_cell_function(table, FUNCTION, call->function);
        hc_cell_module(table, MODULE, call->function);
    }
    hc_printout_take_table(&printout, table);
    hc_printout_say_rest(&printout, hc_summary_share(&printout.summary, rest),
                         calls.rows->len - MIN(calls.rows->len, most_rows), wording->one,
                         wording->many);
    hc_printout_end(&printout);
    clear_calls(&calls);
}

void hc_calls_print_json(const struct hc_profile *profile, GHashTable *names,
                         enum hc_direction direction, size_t most_rows, FILE *stream)
{
    struct calls calls = calls_of(profile, names, direction);
    struct hc_summary summary = hc_summary_for_json(profile);
    json_t *report = hc_view_json(profile, &summary);
    json_t *subject = hc_json_put_object(report, "function");

    hc_view_put_identity(subject, calls.subjects->pdata[0]);
    hc_view_put_tally(subject, &summary, calls.tally);
    hc_json_put_count(subject, "matches", calls.subjects->len);

    json_t *array = hc_json_put_array(report, wordings[direction].many);
    for (guint i = 0; i < MIN(calls.rows->len, most_rows); i++) {
        const struct call *call = &g_array_index(calls.rows, struct call, i);
        json_t *entry = hc_json_append_object(array);

        hc_view_put_identity(entry, call->function);
        hc_view_put_weight(entry, call->weight);
        hc_json_put_number(entry, "total", hc_summary_share(&summary, call->weight));
        hc_json_put_number(entry, "recursive", hc_summary_share(&summary, call->recursive));
        hc_view_put_seconds(entry, call->tally);
    }
    hc_json_print(report, stream);
    clear_calls(&calls);
}
