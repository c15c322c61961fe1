/* diff.c - hotcharge diff: what became slower or faster between two runs. */
#include "cli/commands.h"

#include "cli/logs.h"
#include "cli/output_flag.h"
#include "cli/values.h"
#include "views/diff/print.h"
#include "views/export/destination.h"
#include "views/shared/own_frames.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* As diff(1) has them, so that CI can tell a regression from a failure to compare. */
enum { EXIT_REGRESSION = 1, EXIT_TROUBLE = HC_EXIT_USAGE };

enum { USUAL_ROWS = 15 };

/* As typed. */
struct diff_flags {
    const char *threshold;
    const char *noise;
    const char *top;
    const char *output;
    bool json;
};

static double fraction_from_flag(const char *command, const char *flag, const char *text)
{
    double percent = hc_percent_in(text);

    if (!(percent >= 0))
        hc_usage_error(command, "--%s needs a percentage of 0 or more, such as 5 or 5%%, not '%s'",
                       flag, text);
    if (!strchr(text, '%') && percent > 0 && percent < 1)
        hc_usage_error(command, "--%s %g is ambiguous: write %g%% or %g%%", flag, percent, percent,
                       100 * percent);
    return percent / 100;
}

static void check_operands(const char *command, char **logs)
{
    if (g_strv_length(logs) != HC_SIDES)
        hc_usage_error(command, "diff needs two logs, the old and the new");
    if (g_str_equal(logs[HC_OLD], "-") && g_str_equal(logs[HC_NEW], "-"))
        hc_usage_error(command, "only one of the logs can be standard input");
}

static void check_output(const char *command, const struct diff_flags *flags, char **logs)
{
    hc_output_flag_check(command, flags->output, logs);
    if (!hc_output_flag_is_standard(flags->output)) {
        if (!hc_destination_has_suffix(flags->output, ".html"))
            hc_usage_error(command, "--output writes a page, so its name must end in .html; "
                                    "to save the text or JSON, use >");
    } else if (flags->json) {
        hc_usage_error(command, "the page and the JSON cannot both go to standard output");
    } else if (isatty(STDOUT_FILENO)) {
        hc_usage_error(command, "the page is not for a terminal; use -o diff.html");
    }
}

static bool write_page(const struct hc_comparison *comparison, size_t rows, const char *output)
{
    FILE *stream = hc_output_flag_open(output);

    if (!stream)
        return false;
    hc_diff_print_html(comparison, rows, stream);
    return hc_output_flag_close(stream, output);
}

/* `top` is SIZE_MAX if it was not given. Returns false if the page could not be written. */
static bool show(const struct hc_comparison *comparison, const struct diff_flags *flags, size_t top)
{
    size_t rows = flags->top ? top : MAX(comparison->significant + comparison->unclear, USUAL_ROWS);

    /* The page comes first, so that it is there even if a pipe is closed on the rest. */
    if (flags->output && !write_page(comparison, rows, flags->output))
        return false;
    if (flags->json)
        hc_diff_print_json(comparison, top, stdout);
    else if (!flags->output || !hc_output_flag_is_standard(flags->output))
        hc_diff_print(comparison, rows, stdout);
    return true;
}

static int status_of(const struct hc_comparison *comparison)
{
    /* Left to hc_exit(), this failure would have the status of a regression. */
    hc_flush_or_exit(EXIT_TROUBLE);
    if (!isnan(comparison->rules.threshold) && !comparison->complete) {
        hc_complain("--threshold needs the logs of two whole runs, and the %s one is incomplete",
                    hc_side_names[comparison->profiles[HC_OLD]->sum.ended ? HC_NEW : HC_OLD]);
        return EXIT_TROUBLE;
    }
    return comparison->regressions > 0 ? EXIT_REGRESSION : EXIT_SUCCESS;
}

/* Returns the side that failed, or HC_SIDES. */
static enum hc_side load(const char *command, char **logs, struct hc_selection_flags selection,
                         struct hc_profile *profiles[HC_SIDES])
{
    for (enum hc_side side = HC_OLD; side < HC_SIDES; side++) {
        profiles[side] = hc_logs_read(command, (char *[]){logs[side], NULL}, &selection);
        if (!profiles[side])
            return side;
    }
    if (!selection.lens.stacks &&
        profiles[HC_OLD]->catalog->has_scripts != profiles[HC_NEW]->catalog->has_scripts) {
        hc_complain("only one log has Python functions, so native stacks are compared");
        selection.lens.stacks = hc_stack_style_names[HC_STACKS_NATIVE];
    }
    for (enum hc_side side = HC_OLD; side < HC_SIDES; side++)
        if (!hc_logs_narrow(command, profiles[side], &selection))
            return side;
    return HC_SIDES;
}

static int compare(const char *command, char **logs, const struct diff_flags *flags,
                   const struct hc_selection_flags *selection)
{
    size_t top = flags->top ? (size_t)hc_setting_from_flag(command, HC_TOP, flags->top) : SIZE_MAX;
    struct hc_comparison_rules rules = {
        .noise = flags->noise ? fraction_from_flag(command, "noise", flags->noise) : HC_USUAL_NOISE,
        .threshold =
            flags->threshold ? fraction_from_flag(command, "threshold", flags->threshold) : NAN,
    };

    check_operands(command, logs);
    if (flags->output)
        check_output(command, flags, logs);

    struct hc_profile *profiles[HC_SIDES] = {0};
    enum hc_side failed = load(command, logs, *selection, profiles);
    struct hc_profile *old = profiles[HC_OLD];
    struct hc_profile *new = profiles[HC_NEW];
    if (failed < HC_SIDES) {
        hc_complain("nothing was compared, because of the %s log", hc_side_names[failed]);
        hc_profile_free(old);
        hc_profile_free(new);
        return EXIT_TROUBLE;
    }

    hc_give_waits_to_own_frames(old);
    hc_give_waits_to_own_frames(new);

    struct hc_comparison *comparison = hc_comparison_new(old, new, rules);
    int status = show(comparison, flags, top) ? status_of(comparison) : EXIT_TROUBLE;
    hc_comparison_free(comparison);
    hc_profile_free(old);
    hc_profile_free(new);
    return status;
}

int hc_command_diff(int argc, char **argv)
{
    struct diff_flags flags = {0};
    struct hc_selection_flags selection = {0};
    const struct hc_option options[] = {
        {"threshold", "exit 1 if a marked slow-down is more than N%", .value_name = "N",
         .value = &flags.threshold, .heading = "What counts as a change"},
        {"noise", "identical runs may differ in speed by N% (default: 10)", .value_name = "N",
         .value = &flags.noise},
        {"top", "list N functions (default: 15, or all that are marked)", .value_name = "N",
         .value = &flags.top, .heading = "Output"},
        {"json", "print JSON", .present = &flags.json},
        {"output", "also write a flame graph of the changes to FILE.html", 'o',
         .value_name = "FILE", .value = &flags.output},
        HC_SELECTION_OPTIONS(&selection),
        {0},
    };
    const struct hc_usage usage = {
        .operands = "OLD NEW",
        .description =
            "Compare each function's self time in the logs of two runs of the same work.\n"
            "With --time, a wait goes to the program's own function that led to it.\n"
            "A change beyond the noise is marked slower, faster, new or gone. It is unclear\n"
            "if it could be system time, which only one run's clock sampled.\n\n"
            "Exit status: 0 for no regression, 1 for a regression past --threshold, 2 for an\n"
            "error. With --threshold, an incomplete log is an error.",
        .options = options,
    };
    char **logs = hc_options_parse(&usage, argc, argv);

    selection.is_for_tools = flags.json;
    return compare(argv[0], logs, &flags, &selection);
}
