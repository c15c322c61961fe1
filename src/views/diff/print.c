#include "views/diff/print.h"

#include "model/profile/weighing.h"
#include "views/display/warning_list.h"
#include "views/shared/cells.h"
#include "views/shared/summary.h"

#include <inttypes.h>
#include <math.h>

enum { OLD, NEW, CHANGE, PERCENT, VERDICT, WAITS, FUNCTION, MODULE, COLUMNS };

static const struct hc_column columns[COLUMNS] = {
    [OLD] = {"old", .drop_order = 3},
    [NEW] = {"new", .drop_order = 2},
    [CHANGE] = {.title = "change"},
    [PERCENT] = {"by", .drop_order = 4},
    [VERDICT] = {.title = "verdict"},
    [WAITS] = HC_WAITS_COLUMN,
    [FUNCTION] = {"function", hc_function_name_shorten, .weight = 3, .least_width = 20},
    [MODULE] = HC_MODULE_COLUMN,
};

enum { WIDEST_COMMAND = 40 };

char *hc_diff_run_figures(const struct hc_comparison *comparison, enum hc_side side)
{
    const struct hc_window *sum = &comparison->profiles[side]->sum;

    return g_strdup_printf(
        "%.2f s %s, %" PRIu64 " sample%s at %.0f Hz", comparison->whole.seconds[side],
        sum->time == HC_TIME_CPU ? "CPU" : hc_time_words[sum->time], sum->sampled.count,
        hc_plural(sum->sampled.count), comparison->runs[side].summary.hz);
}

static void append_run(const struct hc_comparison *comparison, enum hc_side side,
                       struct hc_terminal terminal, GString *out)
{
    g_autofree char *command = hc_text_harmless(comparison->profiles[side]->sum.command);
    g_autofree char *short_command = hc_text_shorten(command, WIDEST_COMMAND);
    g_autofree char *label = g_strdup_printf("%s: ", hc_side_names[side]);
    g_autofree char *figures = hc_diff_run_figures(comparison, side);
    g_autofree char *line =
        g_strconcat(terminal.width ? short_command : command, *command ? ", " : "", figures, NULL);

    hc_terminal_append_paragraph(terminal, out, HC_BOLD, label, line);
}

static void add_times(struct hc_table *table, const struct hc_difference *difference)
{
    double seconds = hc_difference_seconds(difference);
    double fraction = hc_difference_fraction(difference);
    enum hc_style marked = seconds > 0 ? HC_HOT : HC_BOLD;
    enum hc_style style = difference->significant ? marked : HC_PLAIN;
    const char *direction = hc_difference_direction(difference);

    hc_table_add_row(table);
    hc_table_set(table, OLD, HC_PLAIN, "%.3f s", difference->seconds[HC_OLD]);
    hc_table_set(table, NEW, HC_PLAIN, "%.3f s", difference->seconds[HC_NEW]);
    hc_table_set(table, CHANGE, style, "%+.3f s", seconds);
    if (isfinite(fraction))
        hc_table_set(table, PERCENT, style, "%+.1f%%", 100 * fraction);
    if (difference->significant)
        hc_table_set(table, VERDICT, style, "%s%s", difference->regression ? "! " : "", direction);
    else if (difference->unclear)
        hc_table_set(table, VERDICT, HC_PLAIN, "unclear");
    else
        hc_table_set(table, VERDICT, HC_FAINT, "noise");
}

static void add_function(struct hc_table *table, const struct hc_difference *function)
{
    const struct hc_object *object = hc_difference_object(function);

    add_times(table, function);
    hc_cell_waits(table, WAITS, hc_difference_tally(function));
    hc_table_set(table, FUNCTION, HC_PLAIN, "%s%s", hc_difference_name(function),
                 hc_function_suffix(object));
    hc_cell_module(table, MODULE, object);
}

static void append_table(const struct hc_comparison *comparison, size_t most_rows,
                         struct hc_terminal terminal, GString *out)
{
    struct hc_table *table = hc_table_new(columns, COLUMNS);
    double left_out_seconds = 0;
    guint left_out = 0;

    add_times(table, &comparison->whole);
    hc_table_set(table, FUNCTION, HC_BOLD, "(whole program)");
    for (guint i = 0; i < comparison->functions->len; i++) {
        const struct hc_difference *function =
            &g_array_index(comparison->functions, struct hc_difference, i);

        if (i < most_rows) {
            add_function(table, function);
        } else {
            left_out_seconds += hc_difference_seconds(function);
            left_out++;
        }
    }
    hc_table_finish(table, terminal, out);

    if (left_out > 0) {
        g_autofree char *rest = g_strdup_printf("%+.3f s in %u more function%s", left_out_seconds,
                                                left_out, hc_plural(left_out));

        hc_terminal_append_paragraph(terminal, out, HC_PLAIN, "  and ", rest);
    }
}

char *hc_diff_result(const struct hc_comparison *comparison)
{
    const struct hc_difference *whole = &comparison->whole;
    double threshold = 100 * comparison->rules.threshold;
    guint unclear = comparison->unclear + whole->unclear;
    GString *line = g_string_new(NULL);

    if (whole->significant)
        g_string_append_printf(line, "the whole program is %s; ", hc_difference_direction(whole));
    if (comparison->significant > 0)
        g_string_append_printf(line, "%u function%s changed by more than the noise",
                               comparison->significant, hc_plural(comparison->significant));
    else
        g_string_append_printf(line, "%s %s", whole->significant ? "no one function" : "nothing",
                               unclear > 0 ? "surely changed" : "changed by more than the noise");
    if (unclear > 0)
        g_string_append_printf(line, "; the different clocks leave %u change%s unclear", unclear,
                               hc_plural(unclear));

    if (!comparison->complete)
        g_string_append(line, "; but a log is incomplete, so the times are not comparable");
    else if (comparison->regressions > 0)
        g_string_append_printf(line, "; regression (!) past the threshold of %g%%", threshold);
    else if (!isnan(threshold))
        g_string_append_printf(line, "; no regression past the threshold of %g%%", threshold);
    return g_string_free(line, FALSE);
}

void hc_diff_print(const struct hc_comparison *comparison, size_t most_rows, FILE *stream)
{
    struct hc_terminal terminal = hc_terminal_of(stream);
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *result = hc_diff_result(comparison);

    append_run(comparison, HC_OLD, terminal, out);
    append_run(comparison, HC_NEW, terminal, out);
    append_table(comparison, most_rows, terminal, out);
    hc_warning_list_append(comparison->warnings, terminal, out);
    hc_terminal_append_paragraph(terminal, out, HC_BOLD, "result: ", result);
    fputs(out->str, stream);
}
