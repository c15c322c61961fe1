/* annotate.c - hotcharge annotate: a function's source or instructions, with their shares. */
#include "cli/commands.h"

#include "cli/logs.h"
#include "cli/values.h"
#include "views/annotate/print.h"
#include "views/assembly/print.h"
#include "views/shared/names.h"

enum { USUAL_CONTEXT = 8 };

static bool show_lines(struct hc_profile *profile, const char *function,
                       struct hc_annotation annotation, bool json)
{
    g_autoptr(GHashTable) names = hc_logs_find_function(profile, function);

    annotation.names = names;
    if (names)
        (json ? hc_annotation_print_json : hc_annotation_print)(profile, &annotation, stdout);
    return names != NULL;
}

static bool show_instructions(const struct hc_profile *profile, const char *function,
                              struct hc_annotation annotation, const char *binary, bool json)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) names = hc_names_match_one_function(profile, function, &error);

    annotation.names = names;
    struct hc_disassembly *disassembly =
        names ? hc_disassembly_new(profile, &annotation, binary, &error) : NULL;
    if (!disassembly) {
        hc_complain("%s", error->message);
        return false;
    }
    (json ? hc_disassembly_print_json : hc_disassembly_print)(profile, disassembly, stdout);
    hc_disassembly_free(disassembly);
    return true;
}

/* Instructions belong to native frames as they were sampled, which nothing may hide or split. */
static void select_for_instructions(const char *command, struct hc_selection_flags *selection)
{
    if (hc_lens_from_flags(command, &selection->lens).time != HC_TIME_CPU)
        hc_usage_error(command, "only CPU time has instructions, so leave out --time");
    selection->is_for_tools = true;
    selection->needs_sample_times = true;
    selection->inline_frames = false;
}

int hc_command_annotate(int argc, char **argv)
{
    struct hc_annotation annotation = {.context = USUAL_CONTEXT};
    struct hc_selection_flags selection = {0};
    const char *context = NULL;
    const char *binary = NULL;
    bool json = false;
    bool instructions = false;
    const struct hc_option options[] = {
        {"source-dir", "look here first, for sources that have moved", .value_name = "DIR",
         .value = &annotation.search.folder, .heading = "Source lines"},
        {"trust-source", "show a source file even if it cannot be checked",
         .present = &annotation.search.trusts},
        {"context", "show N lines around each sampled one (default: 8)", .value_name = "N",
         .value = &context},
        {"asm", "show machine instructions, each with its share", .present = &instructions,
         .heading = "Instructions"},
        {"binary", "where the function's module is now, if it has moved", .value_name = "FILE",
         .value = &binary},
        {"json", "print JSON", .present = &json, .heading = "Output"},
        HC_SELECTION_OPTIONS(&selection),
        {0},
    };
    const struct hc_usage usage = {
        .operands = "FUNCTION LOG...",
        .description =
            "Show a function's source with each line's share of the time. A source file\n"
            "that is missing or has changed is named, and the lines are listed without it.\n\n"
            "  self   time in the line itself, and in code inlined there\n"
            "  total  time in it and in all that it calls\n"
            "  of it  the line's total, as a part of the function's\n\n"
            "With --asm, > marks a jump's target, ^ a jump back, v a jump on, and * a jump\n"
            "out of the function or through a pointer.",
        .options = options,
    };
    char **operands = hc_options_parse(&usage, argc, argv);

    if (!operands[0] || !*operands[0] || !operands[1])
        hc_usage_error(argv[0], "annotate needs a function, then a log such as hotcharge.jitlog");
    if (g_str_has_suffix(operands[0], ".jitlog"))
        hc_usage_error(argv[0], "annotate needs the function first, then the log");
    if (context)
        annotation.context = hc_count_from_flag(argv[0], "context", context, 0, G_MAXINT32);
    hc_check_folder_flag(argv[0], "source-dir", annotation.search.folder);
    if (binary && !instructions)
        hc_usage_error(argv[0], "--binary is only for --asm");
    if (binary && !g_file_test(binary, G_FILE_TEST_IS_REGULAR))
        hc_usage_error(argv[0], "--binary needs a file, and '%s' is not one", binary);
    selection.is_for_tools = json;
    if (instructions)
        select_for_instructions(argv[0], &selection);

    struct hc_profile *profile = hc_logs_load(argv[0], operands + 1, &selection);
    bool is_shown =
        profile && (instructions ? show_instructions(profile, operands[0], annotation, binary, json)
                                 : show_lines(profile, operands[0], annotation, json));

    hc_profile_free(profile);
    return is_shown ? EXIT_SUCCESS : EXIT_FAILURE;
}
