/* diff.c - hotcharge diff: what became slower or faster between two runs. */
#include "cli/commands.h"

#include "cli/logs.h"
#include "cli/values.h"
#include "views/diff/print.h"
#include "views/shared/own_frames.h"

#include <math.h>
#include <string.h>

/* As diff(1) has them, so that CI can tell a regression from a failure to compare. */
enum { EXIT_REGRESSION = 1, EXIT_TROUBLE = HC_EXIT_USAGE };

enum { USUAL_ROWS = 15 };

/* As typed. */
struct diff_flags {
    const char *threshold;
    const char *noise;
    const char *top;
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
    size_t rows = flags->top ? (size_t)hc_setting_from_flag(command, HC_TOP, flags->top) : SIZE_MAX;
    struct hc_comparison_rules rules = {
        .noise = flags->noise ? fraction_from_flag(command, "noise", flags->noise) : HC_USUAL_NOISE,
        .threshold =
            flags->threshold ? fraction_from_flag(command, "threshold", flags->threshold) : NAN,
    };

    check_operands(command, logs);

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
    if (flags->json)
        hc_diff_print_json(comparison, rows, stdout);
    else
        hc_diff_print(comparison,
                      flags->top ? rows
                                 : MAX(comparison->significant + comparison->unclear, USUAL_ROWS),
                      stdout);

    int status = status_of(comparison);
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
         .value = &flags.threshold},
        {"noise", "identical runs may differ in speed by N% (default 10)", .value_name = "N",
         .value = &flags.noise},
        {"top", "list N functions (default: 15, or all that are marked)", .value_name = "N",
         .value = &flags.top},
        {"json", "print JSON", .present = &flags.json},
        HC_SELECTION_OPTIONS(&selection),
        {0},
    };
    const struct hc_usage usage = {
        .operands = "OLD NEW",
        .description =
            "Compare each function's own CPU time in the logs of two runs of the same work.\n"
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
