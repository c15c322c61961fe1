/* report.c - hotcharge report: where the time in one log or several went. */
#include "cli/commands.h"

#include "cli/logs.h"
#include "cli/values.h"
#include "views/report/calls.h"
#include "views/report/groups.h"
#include "views/report/report.h"
#include "views/report/tree.h"

static const double USUAL_LEAST_SHARE = 0.01;

/* As typed. */
struct report_flags {
    const char *callers;
    const char *callees;
    bool tree;
    const char *by;
    const char *top;
    const char *min_percent;
    bool json;
};

static size_t usual_rows(const struct hc_profile *profile)
{
    double rows_at_exit = profile->sum.settings[HC_TOP];

    return (size_t)(rows_at_exit > 0 ? rows_at_exit : hc_settings[HC_TOP].initial);
}

/* "function", then the groupings. */
static const char *by_words[1 + HC_GROUPINGS];

static void fill_by_words(void)
{
    by_words[0] = "function";
    for (enum hc_grouping grouping = 0; grouping < HC_GROUPINGS; grouping++)
        by_words[1 + grouping] = hc_grouping_name(grouping);
}

/* HC_GROUPINGS stands for functions. */
static enum hc_grouping grouping_from_flag(const char *command, const char *text)
{
    int found = text ? hc_word_from_flag(command, "by", text, by_words, G_N_ELEMENTS(by_words)) : 0;

    return found > 0 ? found - 1 : HC_GROUPINGS;
}

static double share_from_flag(const char *command, const char *text)
{
    double percent = hc_percent_in(text);

    if (!(percent >= 0 && percent <= 100))
        hc_usage_error(command, "--min-percent needs a number from 0 to 100, not '%s'", text);
    return percent / 100;
}

static void check_view(const char *command, const struct report_flags *flags)
{
    if (!!flags->callers + !!flags->callees + flags->tree + !!flags->by > 1)
        hc_usage_error(command, "give only one of --callers, --callees, --tree and --by");
    if ((flags->callers && !*flags->callers) || (flags->callees && !*flags->callees))
        hc_usage_error(command, "--%s needs a name", flags->callers ? "callers" : "callees");
    if (flags->tree && flags->top)
        hc_usage_error(command, "--tree is cut by --min-percent, not by --top");
    if (!flags->tree && flags->min_percent)
        hc_usage_error(command, "--min-percent is only for --tree; --top cuts the other views");
}

static bool print_calls(struct hc_profile *profile, const struct report_flags *flags, size_t rows)
{
    g_autoptr(GHashTable) names = hc_logs_find_function(profile, flags->callers ?: flags->callees);
    enum hc_direction direction = flags->callers ? HC_CALLERS : HC_CALLEES;

    if (names)
        (flags->json ? hc_calls_print_json : hc_calls_print)(profile, names, direction, rows,
                                                             stdout);
    return names != NULL;
}

static int report(const char *command, char **logs, const struct report_flags *flags,
                  const struct hc_selection_flags *selection)
{
    enum hc_grouping grouping = grouping_from_flag(command, flags->by);
    size_t rows = flags->top ? (size_t)hc_setting_from_flag(command, HC_TOP, flags->top) : SIZE_MAX;
    double least_share = USUAL_LEAST_SHARE;
    bool printed = true;

    if (flags->min_percent)
        least_share = share_from_flag(command, flags->min_percent);

    struct hc_profile *profile = hc_logs_load(command, logs, selection);
    if (!profile)
        return EXIT_FAILURE;
    if (!flags->top && !flags->json)
        rows = usual_rows(profile);

    if (flags->callers || flags->callees)
        printed = print_calls(profile, flags, rows);
    else if (flags->tree)
        (flags->json ? hc_tree_print_json : hc_tree_print)(profile, least_share, stdout);
    else if (grouping < HC_GROUPINGS)
        (flags->json ? hc_groups_print_json : hc_groups_print)(profile, grouping, rows, stdout);
    else
        (flags->json ? hc_report_print_json : hc_report_print)(profile, rows, stdout);
    hc_profile_free(profile);
    return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}

int hc_command_report(int argc, char **argv)
{
    struct report_flags flags = {0};
    struct hc_selection_flags selection = {0};
    const struct hc_option options[] = {
        {"by", "group the time by this (default: function)", HC_WORDS(by_words), .value = &flags.by,
         .heading = "Views, one at a time"},
        {"callers", "show who called this function", .value_name = "NAME", .value = &flags.callers},
        {"callees", "show what this function called", .value_name = "NAME",
         .value = &flags.callees},
        {"tree", "show the call tree", .present = &flags.tree},
        {"top", "list N rows (default: as at exit; all in JSON)", .value_name = "N",
         .value = &flags.top, .heading = "Output"},
        {"min-percent", "leave out of the tree what is below P% (default: 1)", .value_name = "P",
         .value = &flags.min_percent},
        {"json", "print JSON", .present = &flags.json},
        HC_SELECTION_OPTIONS(&selection),
        {0},
    };
    const struct hc_usage usage = {
        .operands = "LOG...",
        .description =
            "Show where the CPU time went, or with --time the waits or both. Several logs\n"
            "are merged; - is standard input.\n\n"
            "Columns:\n"
            "  self       time in the function itself\n"
            "  total      time in it and in all that it calls\n"
            "  interp     a Python function's time in being interpreted\n"
            "  native     its time in the builtins, extensions and libraries that it calls\n"
            "  heat       its share of all charges at the end, not a CPU percentage\n"
            "  fired      when it first fired, from the start of the run\n"
            "  by         what fired it, unless that was the watermark\n"
            "  waits      the main kind of wait in its total\n"
            "  wall       a process's elapsed time; for a program, the sum of its runs'\n"
            "  count      how many times a program was run\n"
            "  of it      a caller's or callee's part of the named function's total\n"
            "  recursive  more time under that call, which another row has already counted",
        .options = options,
    };

    fill_by_words();

    char **logs = hc_options_parse(&usage, argc, argv);
    check_view(argv[0], &flags);
    selection.is_for_tools = flags.json;
    return report(argv[0], logs, &flags, &selection);
}
