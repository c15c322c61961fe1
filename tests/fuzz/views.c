/* views.c - any bytes, as the log of a command. The input's size chooses the command. */
#include "cli/commands.h"
#include "fuzz/fuzz.h"

/* Not `top`, which rightly waits for the rest of a log that has no end. */
static const struct view {
    int (*run)(int argc, char **argv);
    const char *arguments;
    enum output_kind kind;
} views[] = {
    {hc_command_report, "report --time wait LOG", PLAIN_TEXT},
    {hc_command_report, "report --time wall --json LOG", JSON},
    {hc_command_report, "report --stacks script --tree LOG", PLAIN_TEXT},
    {hc_command_report, "report --stacks native --inline --by line --json LOG", JSON},
    {hc_command_report, "report --by program LOG", PLAIN_TEXT},
    {hc_command_report, "report --by process --json LOG LOG", JSON},
    {hc_command_report, "report --time wall --by thread --from 0.1 --to 2.5 LOG", PLAIN_TEXT},
    {hc_command_report, "report --time wall --callers area --json LOG", JSON},
    {hc_command_annotate, "annotate --time wall area LOG", TABBED_TEXT},
    {hc_command_annotate, "annotate --asm --json parse LOG", JSON},
    {hc_command_export, "export --format folded --time wall LOG", PLAIN_TEXT},
    {hc_command_export, "export --format pprof LOG", ANY_BYTES},
    {hc_command_export, "export --format flamegraph LOG", TABBED_TEXT},
    {hc_command_export, "export --format perf-script --time wall LOG", TABBED_TEXT},
    {hc_command_export, "export --format warm LOG", TABBED_TEXT},
    {hc_command_diff, "diff --time wall --json LOG LOG", JSON},
};

FUZZ_TARGET(views)
{
    const struct view *view = &views[input.size % G_N_ELEMENTS(views)];
    g_autoptr(GString) line = g_string_new(view->arguments);
    FILE *real_stdout = stdout;
    struct output output;

    g_string_replace(line, "LOG", file_of(input), 0);

    g_auto(GStrv) words = g_strsplit(line->str, " ", 0);
    stdout = open_output(&output);
    int status = view->run((int)g_strv_length(words), words);
    stdout = real_stdout;
    check_output(&output, status == 0 ? view->kind : ANY_BYTES);
}
