#include "views/report/report.h"

#include "views/report/compiles.h"
#include "views/report/processes.h"
#include "views/report/waits.h"
#include "views/shared/cells.h"
#include "views/shared/functions.h"
#include "views/shared/printout.h"

enum { SELF, TOTAL, INTERPRETING, NATIVE, HEAT, FIRED, CAUSE, WAITS, FUNCTION, MODULE, COLUMNS };

static const struct hc_column columns[COLUMNS] = {
    [SELF] = {.title = "self"},
    [TOTAL] = {"total", .drop_order = 7},
    [INTERPRETING] = {"interp", .drop_order = 5},
    [NATIVE] = {"native", .drop_order = 6},
    [HEAT] = {"heat", .drop_order = 4},
    [FIRED] = {"fired", .drop_order = 3},
    [CAUSE] = {"by", hc_text_shorten, .weight = 1, .least_width = 9, .drop_order = 2},
    [WAITS] = HC_WAITS_COLUMN,
    [FUNCTION] = HC_FUNCTION_COLUMN,
    [MODULE] = HC_MODULE_COLUMN,
};

static void add_function(struct hc_table *table, const struct hc_printout *printout,
                         const struct hc_function *function)
{
    hc_table_add_row(table);
    hc_cell_marked_share(table, SELF, hc_summary_share(&printout->summary, function->tally.self));
    hc_cell_share(table, TOTAL, hc_summary_share(&printout->summary, function->tally.total));
    if (function->object->is_script) {
        hc_cell_marked_share(table, INTERPRETING,
                             hc_summary_share(&printout->summary, function->interpreting));
        hc_cell_share(table, NATIVE, hc_summary_share(&printout->summary, function->native));
    }
    if (printout->profile->sum.charges)
        hc_cell_marked_share(table, HEAT, function->heat);
    if (function->triggers > 0)
        hc_cell_seconds(table, FIRED, function->first_trigger_ns);
    if (function->first_cause > HC_CAUSE_WATERMARK)
        hc_table_set(table, CAUSE, HC_PLAIN, "%s", hc_cause_names[function->first_cause]);
    hc_cell_waits(table, WAITS, &function->tally);
    hc_cell_function(table, FUNCTION, function->object);
    hc_cell_module(table, MODULE, function->object);
}

/* A Python function that leaves its work to a library is as much news as that library. */
static struct hc_weight rank_of(const struct hc_function *function)
{
    struct hc_weight own = function->interpreting;

    hc_weight_add(&own, function->native);
    return function->object->is_script ? own : function->tally.self;
}

static int by_falling_rank(const void *left, const void *right)
{
    return hc_weight_compare(rank_of(left), rank_of(right));
}

static void append_functions(struct hc_printout *printout, size_t most_rows)
{
    g_autoptr(GArray) functions = hc_functions_of(printout->profile);
    struct hc_table *table = hc_table_new(columns, COLUMNS);
    struct hc_weight rest = {0};
    guint left_out = 0;

    g_array_sort(functions, by_falling_rank); /* stable */
    for (guint i = 0; i < functions->len; i++) {
        const struct hc_function *function = &g_array_index(functions, struct hc_function, i);

        if (i < most_rows) {
            add_function(table, printout, function);
        } else if (function->tally.self.cpu_ns > 0) {
            hc_weight_add(&rest, function->tally.self);
            left_out++;
        }
    }
    hc_printout_add_unseen(printout, table, SELF, FUNCTION);
    hc_printout_take_table(printout, table);
    hc_printout_say_rest(printout, hc_summary_share(&printout->summary, rest), left_out, "function",
                         "functions");
}

void hc_report_print(const struct hc_profile *profile, size_t most_rows, FILE *stream)
{
    struct hc_printout printout = hc_printout_begin(profile, stream);

    if (most_rows > 0) {
        hc_append_programs(&printout, most_rows);
        append_functions(&printout, most_rows);
        hc_append_compiles(&printout, most_rows);
        hc_append_waits(&printout, most_rows);
    }
    hc_printout_end(&printout);
}
