#include "views/report.h"

#include "views/compiles.h"
#include "views/functions.h"
#include "views/table.h"
#include "views/text.h"
#include "views/warnings.h"

#include <inttypes.h>

enum { SELF, TOTAL, HOT_NOW, FIRED, FUNCTION, MODULE, COLUMNS };

static const struct hc_column columns[COLUMNS] = {
    [SELF] = {.title = "self"},
    [TOTAL] = {"total", .drop_order = 4},
    [HOT_NOW] = {"hot now", .drop_order = 3},
    [FIRED] = {"fired", .drop_order = 2},
    [FUNCTION] = {"function", hc_text_shorten_name, .weight = 3, .least_width = 24},
    [MODULE] = {"module", hc_text_shorten, .weight = 1, .least_width = 12, .drop_order = 1},
};

enum { WIDEST_COMMAND = 60 };

static void append_headline(const struct hc_profile *profile, const struct hc_summary *summary,
                            struct hc_terminal terminal, GString *out)
{
    const struct hc_run *run = &profile->run;
    g_autofree char *command = hc_text_harmless(run->command);
    g_autofree char *short_command = hc_text_shorten(command, WIDEST_COMMAND);
    g_autoptr(GString) line = g_string_new(terminal.width ? short_command : command);

    if (profile->logs > 1)
        g_string_append_printf(line, " (%u logs)", profile->logs);
    g_string_append_printf(line, "%s%.2f s CPU", line->len ? ", " : "", summary->cpu_seconds);
    if (run->has_kernel_times && summary->cpu_seconds > 0)
        g_string_append_printf(line, " (%.0f%% user)",
                               100 * hc_seconds(run->user_ns) / summary->cpu_seconds);
    g_string_append_printf(
        line, " in %.2f s, %" PRIu64 " sample%s at %.0f Hz, %" PRIu64 " lost",
        hc_seconds(run->wall_ns), profile->sampled.count, profile->sampled.count == 1 ? "" : "s",
        hc_summary_missed_rate(summary) ? summary->hz_reached : summary->hz_asked,
        hc_profile_lost(profile));
    hc_terminal_append_paragraph(terminal, out, HC_BOLD, "hotcharge: ", line->str);
}

static enum hc_style style_of_heat(double fraction)
{
    if (fraction >= 0.2)
        return HC_HOT;
    return fraction >= 0.05 ? HC_WARM : HC_PLAIN;
}

static void set_percentage(struct hc_table *table, int column, double fraction)
{
    hc_table_set(table, column, column == TOTAL ? HC_PLAIN : style_of_heat(fraction), "%5.1f%%",
                 100 * fraction);
}

static void add_function(struct hc_table *table, const struct hc_profile *profile,
                         const struct hc_summary *summary, const struct hc_function *function)
{
    const struct hc_object *object = function->object;

    hc_table_add_row(table);
    set_percentage(table, SELF, hc_summary_fraction(summary, hc_seconds(function->self.cpu_ns)));
    set_percentage(table, TOTAL, hc_summary_fraction(summary, hc_seconds(function->total.cpu_ns)));
    if (profile->has_charges)
        set_percentage(table, HOT_NOW, function->share);
    if (function->triggers > 0)
        hc_table_set(table, FIRED, HC_PLAIN, "%.2f s", hc_seconds(function->first_trigger_ns));
    hc_table_set(table, FUNCTION, HC_PLAIN, "%s%s", object->name,
                 object->origin ? " [compiled]" : "");
    if (object->module)
        hc_table_set(table, MODULE, HC_FAINT, "%s", object->module->name);
    else if (*object->file && object->line > 0)
        hc_table_set(table, MODULE, HC_FAINT, "%s:%u", object->file, object->line);
    else if (*object->file)
        hc_table_set(table, MODULE, HC_FAINT, "%s", object->file);
}

static void append_table(const struct hc_profile *profile, const struct hc_summary *summary,
                         size_t most_rows, struct hc_terminal terminal, GString *out)
{
    g_autoptr(GArray) functions = hc_functions_of(profile, profile->rows);
    struct hc_table *table = hc_table_new(columns, COLUMNS);
    guint64 left_out_ns = 0;
    guint left_out = 0;

    for (guint i = 0; i < functions->len; i++) {
        const struct hc_function *function = &g_array_index(functions, struct hc_function, i);

        if (i < most_rows) {
            add_function(table, profile, summary, function);
        } else if (function->self.cpu_ns > 0) {
            left_out_ns += function->self.cpu_ns;
            left_out++;
        }
    }
    if (summary->unseen_seconds > 0) {
        hc_table_add_row(table);
        set_percentage(table, SELF, hc_summary_fraction(summary, summary->unseen_seconds));
        hc_table_set(table, FUNCTION, HC_WARM, "(unseen)");
    }
    hc_table_append(table, terminal, out);
    hc_table_free(table);

    if (left_out > 0) {
        g_autofree char *rest =
            g_strdup_printf("%.1f%% in %u more function%s",
                            100 * hc_summary_fraction(summary, hc_seconds(left_out_ns)), left_out,
                            left_out == 1 ? "" : "s");

        hc_terminal_append_paragraph(terminal, out, HC_PLAIN, "  and ", rest);
    }
}

void hc_report_print(const struct hc_profile *profile, size_t most_rows, FILE *stream)
{
    struct hc_terminal terminal = hc_terminal_of(stream);
    struct hc_summary summary = hc_summary_of(profile);
    g_autoptr(GArray) warnings = hc_warnings_of(profile, &summary);
    g_autoptr(GString) out = g_string_new(NULL);

    append_headline(profile, &summary, terminal, out);
    if (most_rows > 0) {
        append_table(profile, &summary, most_rows, terminal, out);
        hc_append_compiles(profile, most_rows, terminal, out);
    }
    hc_warn_of_anonymous_code(warnings, profile);
    for (guint i = 0; i < warnings->len; i++)
        hc_terminal_append_paragraph(terminal, out, HC_WARM, "  note: ",
                                     g_array_index(warnings, struct hc_warning, i).message);
    /* In one piece, since a target's surviving children may share the stream. */
    fputs(out->str, stream);
}
