#include "report/compiles.h"

#include "display/table.h"
#include "display/text.h"
#include "views/functions.h"
#include "views/warnings.h"

enum { FIRED, INTERPRETED, COMPILED, FUNCTION, BEGAN, COST, OUTCOME, COLUMNS };

static const struct hc_column columns[COLUMNS] = {
    [FIRED] = {"fired", .drop_order = 2},
    [INTERPRETED] = {.title = "interpreted"},
    [COMPILED] = {.title = "compiled"},
    [FUNCTION] = {"function", hc_text_shorten_name, .weight = 1, .least_width = 12},
    [BEGAN] = {"began", .drop_order = 1},
    [COST] = {"cost", .drop_order = 3},
    [OUTCOME] = {"outcome", hc_text_shorten, .weight = 1, .least_width = 12},
};

enum { MOST_ATTEMPTS_SHOWN = 5 };

static const double LEAST_ANONYMOUS_FRACTION = 0.1;

static void set_seconds(struct hc_table *table, int column, guint64 nanoseconds)
{
    hc_table_set(table, column, HC_PLAIN, "%.2f s", hc_seconds(nanoseconds));
}

static void set_attempt(struct hc_table *table, const struct hc_compile *compile)
{
    set_seconds(table, BEGAN, compile->begin_ns);
    hc_table_set(table, COST, HC_PLAIN, "%.1f ms", 1000 * hc_seconds(compile->cost_ns));
    if (compile->done)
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
        set_seconds(table, FIRED, function->source.first_trigger_ns);
    set_seconds(table, INTERPRETED, function->source.self.cpu_ns);
    set_seconds(table, COMPILED, function->compiled.cpu_ns);
    hc_table_set(table, FUNCTION, HC_PLAIN, "%s", function->source.object->name);
    if (left_out > 0)
        hc_table_set(table, OUTCOME, HC_FAINT, "(%u earlier)", left_out);
    for (guint i = left_out; i < attempts->len; i++) {
        if (i > 0)
            hc_table_add_row(table);
        set_attempt(table, attempts->pdata[i]);
    }
}

static void append_totals(const struct hc_profile *profile, struct hc_terminal terminal,
                          GString *out)
{
    double seconds = 0;
    guint done = 0;

    for (guint i = 0; i < profile->compiles->len; i++) {
        const struct hc_compile *compile = profile->compiles->pdata[i];

        seconds += hc_seconds(compile->cost_ns);
        done += compile->done;
    }
    g_autofree char *totals = g_strdup_printf("%u done, %u declined, costing %.1f ms in all", done,
                                              profile->compiles->len - done, 1000 * seconds);
    hc_terminal_append_paragraph(terminal, out, HC_BOLD, "compiles: ", totals);
}

void hc_append_compiles(const struct hc_profile *profile, size_t most_rows,
                        struct hc_terminal terminal, GString *out)
{
    if (profile->compiles->len == 0)
        return;

    g_autoptr(GArray) functions = hc_compiled_functions_of(profile);
    struct hc_table *table = hc_table_new(columns, COLUMNS);

    append_totals(profile, terminal, out);
    for (guint i = 0; i < MIN(functions->len, most_rows); i++)
        add_function(table, &g_array_index(functions, struct hc_compiled_function, i));
    hc_table_append(table, terminal, out);
    hc_table_free(table);
    if (functions->len > most_rows)
        g_string_append_printf(out, "  and %zu more\n", functions->len - most_rows);
}

void hc_warn_of_anonymous_code(GArray *warnings, const struct hc_profile *profile)
{
    guint64 anonymous_ns = 0;

    for (guint i = 0; i < profile->nodes->len; i++) {
        const struct hc_node *node = profile->nodes->pdata[i];

        if (node->self.cpu_ns > 0 && g_str_equal(node->object->name, HC_NAME_ANONYMOUS))
            anonymous_ns += node->self.cpu_ns;
    }
    double fraction = (double)anonymous_ns / (double)MAX(profile->sampled.cpu_ns, 1);
    if (fraction < LEAST_ANONYMOUS_FRACTION)
        return;

    struct hc_warning warning = {
        "anonymous_code",
        g_strdup_printf("%.0f%% of the sampled time is in generated code that no perf map names; "
                        "give node --perf-basic-prof, or java -XX:+UnlockDiagnosticVMOptions "
                        "-XX:+DumpPerfMapAtExit",
                        100 * fraction),
    };
    g_array_append_val(warnings, warning);
}
