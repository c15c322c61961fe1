#include "views/report/compiles.h"

#include "views/shared/cells.h"
#include "views/shared/functions.h"

enum { FIRED, INTERPRETED, COMPILED, FUNCTION, BEGAN, COST, OUTCOME, COLUMNS };

static const struct hc_column columns[COLUMNS] = {
    [FIRED] = {"fired", .drop_order = 2},
    [INTERPRETED] = {.title = "interpreted"},
    [COMPILED] = {.title = "compiled"},
    [FUNCTION] = {"function", hc_function_name_shorten, .weight = 1, .least_width = 12},
    [BEGAN] = {"began", .drop_order = 1},
    [COST] = {"cost", .drop_order = 3},
    [OUTCOME] = {"outcome", hc_text_shorten, .weight = 1, .least_width = 12},
};

enum { MOST_ATTEMPTS_SHOWN = 5 };

static void set_attempt(struct hc_table *table, const struct hc_compile *compile)
{
    hc_cell_seconds(table, BEGAN, compile->begin_ns);
    hc_table_set(table, COST, HC_PLAIN, "%.1f ms", 1000 * hc_seconds(compile->cost_ns));
    if (compile->done && compile->start == compile->end)
        hc_table_set(table, OUTCOME, HC_PLAIN, "done%s", compile->freed ? ", freed" : "");
    else if (compile->done)
        hc_table_set(table, OUTCOME, HC_PLAIN, "%s, %" G_GUINT64_FORMAT " bytes%s",
                     compile->replaces ? "done (a replacement)" : "done",
                     compile->end - compile->start, compile->freed ? ", freed" : "");
    else
        hc_table_set(table, OUTCOME, HC_WARM, "declined%s%s", *compile->reason ? ": " : "",
                     compile->reason);
}

static void add_function(struct hc_table *table, const struct hc_compiled_function *function)
{
    const GPtrArray *attempts = function->attempts;
    guint left_out = attempts->len - MIN(attempts->len, MOST_ATTEMPTS_SHOWN);

    hc_table_add_row(table);
    if (function->source.triggers > 0)
        hc_cell_seconds(table, FIRED, function->source.first_trigger_ns);
    hc_cell_seconds(table, INTERPRETED, function->source.tally.self.cpu_ns);
    hc_cell_seconds(table, COMPILED, function->compiled.cpu_ns);
    hc_table_set(table, FUNCTION, HC_PLAIN, "%s", function->source.object->name);
    if (left_out > 0)
        hc_table_set(table, OUTCOME, HC_FAINT, "(%u earlier)", left_out);
    for (guint i = left_out; i < attempts->len; i++) {
        if (i > 0)
            hc_table_add_row(table);
        set_attempt(table, attempts->pdata[i]);
    }
}

static void say_totals(struct hc_printout *printout)
{
    const GPtrArray *compiles = printout->profile->sum.compiles;
    double seconds = 0;
    guint done = 0;

    for (guint i = 0; i < compiles->len; i++) {
        const struct hc_compile *compile = compiles->pdata[i];

        seconds += hc_seconds(compile->cost_ns);
        done += compile->done;
    }
    hc_printout_say(printout, HC_BOLD, "compiles: ", "%u done, %u declined, costing %.1f ms in all",
                    done, compiles->len - done, 1000 * seconds);
}

void hc_append_compiles(struct hc_printout *printout, size_t most_rows)
{
    if (printout->profile->sum.compiles->len == 0)
        return;

    g_autoptr(GArray) functions = hc_compiled_functions_of(printout->profile);
    struct hc_table *table = hc_table_new(columns, COLUMNS);

    say_totals(printout);
    for (guint i = 0; i < MIN(functions->len, most_rows); i++)
        add_function(table, &g_array_index(functions, struct hc_compiled_function, i));
    hc_printout_take_table(printout, table);
    if (functions->len > most_rows)
        hc_printout_say(printout, HC_PLAIN, "  and ", "%zu more", functions->len - most_rows);
}
