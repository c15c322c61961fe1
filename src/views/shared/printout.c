#include "views/shared/printout.h"

#include "model/profile/weighing.h"
#include "views/shared/cells.h"
#include "views/shared/warnings.h"

#include <inttypes.h>

enum { WIDEST_COMMAND = 60, WIDEST_NAME = 160 };

static void append_headline(const struct hc_profile *profile, const struct hc_summary *summary,
                            struct hc_terminal terminal, GString *out)
{
    const struct hc_window *run = &profile->sum;
    g_autofree char *command = hc_text_harmless(run->command);
    g_autofree char *short_command = hc_text_shorten(command, WIDEST_COMMAND);
    g_autoptr(GString) line = g_string_new(terminal.width ? short_command : command);

    if (profile->logs > 1)
        g_string_append_printf(line, " (%u logs)", profile->logs);
    g_string_append_printf(line, "%s%.2f s CPU", line->len ? ", " : "", summary->cpu_seconds);
    if (run->has_kernel_times && summary->cpu_seconds > 0)
        g_string_append_printf(line, " (%.0f%% user)",
                               100 * hc_seconds(run->user_ns) / summary->cpu_seconds);
    if (run->time != HC_TIME_CPU)
        g_string_append_printf(line, " and %.2f s of waits in %.2f s; shares are of %s",
                               hc_seconds(run->waited_ns), hc_seconds(run->wall_ns),
                               run->time == HC_TIME_WAIT ? "the waits" : "both");
    else
        g_string_append_printf(
            line, " in %.2f s, %" PRIu64 " sample%s at %.0f Hz, %" PRIu64 " lost",
            hc_seconds(run->wall_ns), profile->sum.sampled.count,
            hc_plural(profile->sum.sampled.count), summary->hz, hc_profile_lost(profile));
    hc_terminal_append_paragraph(terminal, out, HC_BOLD, "hotcharge: ", line->str);
}

struct hc_printout hc_printout_begin(const struct hc_profile *profile, FILE *stream)
{
    struct hc_printout printout = {profile, hc_summary_of(profile), hc_terminal_of(stream), stream,
                                   .out = g_string_new(NULL)};

    append_headline(profile, &printout.summary, printout.terminal, printout.out);
    return printout;
}

void hc_printout_end(struct hc_printout *printout)
{
    g_autoptr(GArray) warnings = hc_warnings_of(printout->profile, &printout->summary);

    if (printout->explains_idling)
        hc_warning_list_drop(warnings, HC_KEY_MOSTLY_IDLE);
    if (printout->needs_no_samples)
        hc_warnings_drop_sampling(warnings);
    hc_warning_list_append(warnings, printout->terminal, printout->out);
    /* In one piece, since a target's surviving children may share the stream. */
    fputs(printout->out->str, printout->stream);
    g_string_free(printout->out, TRUE);
}

void hc_printout_say(struct hc_printout *printout, enum hc_style style, const char *label,
                     const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *bytes = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    hc_terminal_append_paragraph(printout->terminal, printout->out, style, label, bytes);
}

void hc_printout_say_function(struct hc_printout *printout, const char *label, const char *name,
                              struct hc_tally tally)
{
    g_autofree char *harmless = hc_text_harmless(name);
    g_autofree char *shortened = hc_function_name_shorten(harmless, WIDEST_NAME);

    hc_printout_say(printout, HC_BOLD, label, "%s: %.1f%% self, %.1f%% total",
                    printout->terminal.width ? shortened : harmless,
                    100 * hc_summary_share(&printout->summary, tally.self),
                    100 * hc_summary_share(&printout->summary, tally.total));
}

void hc_printout_say_rest(struct hc_printout *printout, double fraction, guint count,
                          const char *one, const char *many)
{
    if (count > 0)
        hc_printout_say(printout, HC_PLAIN, "  and ", "%.1f%% in %u more %s", 100 * fraction, count,
                        count == 1 ? one : many);
}

void hc_printout_take_table(struct hc_printout *printout, struct hc_table *table)
{
    hc_table_finish(table, printout->terminal, printout->out);
}

void hc_printout_add_unseen(const struct hc_printout *printout, struct hc_table *table,
                            int share_column, int name_column)
{
    if (printout->summary.unseen_seconds == 0)
        return;
    hc_table_add_row(table);
    hc_cell_marked_share(table, share_column,
                         hc_summary_fraction(&printout->summary, printout->summary.unseen_seconds));
    hc_table_set(table, name_column, HC_WARM, "(unseen)");
}
