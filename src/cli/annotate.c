/* annotate.c - hotcharge annotate: a function's source, with each line's share. */
#include "cli/commands.h"

#include "cli/logs.h"
#include "cli/values.h"
#include "views/annotate/print.h"

enum { USUAL_CONTEXT = 8 };

int hc_command_annotate(int argc, char **argv)
{
    struct hc_annotation annotation = {.context = USUAL_CONTEXT};
    struct hc_selection_flags selection = {0};
    const char *context = NULL;
    bool json = false;
    const struct hc_option options[] = {
        {"source-dir", "look here first, for sources that have moved", .value_name = "DIR",
         .value = &annotation.search.folder},
        {"trust-source", "show a source file even if it cannot be checked",
         .present = &annotation.search.trusts},
        {"context", "show up to N lines around each sampled one (default 8)", .value_name = "N",
         .value = &context},
        HC_SELECTION_OPTIONS(&selection),
        {"json", "print JSON", .present = &json},
        {0},
    };
    const struct hc_usage usage = {
        .operands = "FUNCTION LOG...",
        .description =
            "Show a function's source with each line's share of the time. A source file\n"
            "that is missing or has changed is named, and the lines are listed without it.\n\n"
            "  self   time in the line itself, and in code inlined there\n"
            "  total  time in it and in all that it calls\n"
            "  of it  the line's total, as a part of the function's",
        .options = options,
    };
    char **operands = hc_options_parse(&usage, argc, argv);
    const char *folder = annotation.search.folder;

    if (!operands[0] || !*operands[0] || !operands[1])
        hc_usage_error(argv[0], "annotate needs a function, then a log such as hotcharge.jitlog");
    if (g_str_has_suffix(operands[0], ".jitlog"))
        hc_usage_error(argv[0], "annotate needs the function first, then the log");
    if (context)
        annotation.context = hc_count_from_flag(argv[0], "context", context, 0, G_MAXINT32);
    if (folder && !g_file_test(folder, G_FILE_TEST_IS_DIR))
        hc_usage_error(argv[0], "--source-dir needs a folder, and '%s' is not one", folder);
    selection.is_for_tools = json;

    struct hc_profile *profile = hc_logs_load(argv[0], operands + 1, &selection);
    g_autoptr(GHashTable) names = profile ? hc_logs_find_function(profile, operands[0]) : NULL;

    annotation.names = names;
    if (names)
        (json ? hc_annotation_print_json : hc_annotation_print)(profile, &annotation, stdout);
    hc_profile_free(profile);
    return names ? EXIT_SUCCESS : EXIT_FAILURE;
}
