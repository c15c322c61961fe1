/* main.c - the hotcharge program: finds the subcommand and runs it. */
#include "config.h"

#include "channel/channel.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/options.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

__attribute__((visibility("default"))) const char HC_PROGRAM_MARKER = 1;

struct command {
    const char *heading; /* in --help, over this command and those up to the next heading */
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary; /* NULL hides the command */
};

static int help(int argc, char **argv);

static const struct command commands[] = {
    {"Profile a program", "run", hc_command_run, "profile a command"},
    {NULL, "attach", hc_command_attach, "profile a process that is already running"},
    {"Find out why it is slow", "report", hc_command_report, "show where the time in a log went"},
    {NULL, "annotate", hc_command_annotate, "show a function's lines or instructions, with shares"},
    {NULL, "diff", hc_command_diff, "show what became slower or faster between two runs"},
    {NULL, "export", hc_command_export, "write a flame graph, or a profile for another tool"},
    {"Watch it run", "top", hc_command_top, "show what is hot now, in a running process or a log"},
    {NULL, "serve", hc_command_serve, "serve a running process's flame graph and pprof over HTTP"},
    {NULL, "ctl", hc_command_ctl, "read or change the settings of a running process"},
    {"Study a JIT", "traces", hc_command_traces, "rank a PyPy log's loops, bridges and aborts"},
    {"Help", "help", help, "show how to use a command"},
    {NULL, HC_COLLECT_COMMAND, hc_command_collect, NULL},
};

static bool is_program(const char *name)
{
    g_autofree char *path = g_find_program_in_path(name);

    return path != NULL;
}

static const struct command *command_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return &commands[i];

    bool is_found = is_program(name);
    if (is_found || g_str_equal(name, "--"))
        hc_usage_error(NULL,
                       "unknown command '%s'; to profile a program, use `hotcharge run -- %s`",
                       name, is_found ? name : "PROGRAM");
    hc_usage_error(NULL, "unknown %s '%s'", name[0] == '-' ? "option" : "command", name);
}

static void print_overview(FILE *stream)
{
    fputs("Usage: hotcharge COMMAND [OPTION...] [ARGUMENT...]\n\n"
          "A sampling profiler that knows what is hot now. It needs no root and no rebuild.\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (commands[i].heading)
            hc_help_print_heading(stream, commands[i].heading);
        if (commands[i].summary)
            hc_help_print_word(stream, commands[i].name, commands[i].summary);
    }
    hc_help_print_word(stream, "-h, --help", "show this help");
    hc_help_print_word(stream, "-V, --version", "show the version");
    fputs("\nExample:\n"
          "  hotcharge run -- sqlite3 db < work.sql\n"
          "  hotcharge report --top 30 hotcharge.jitlog\n",
          stream);
}

static int help(int argc, char **argv)
{
    const struct hc_usage usage = {
        .operands = "[COMMAND]",
        .description = "Show how to use COMMAND, or list the commands.",
    };
    char **operands = hc_options_parse(&usage, argc, argv);

    if (!operands[0]) {
        print_overview(stdout);
        return EXIT_SUCCESS;
    }
    if (operands[1])
        hc_usage_error(argv[0], "help takes one command");
    return command_named(operands[0])->run(2, (char *[]){operands[0], "--help", NULL});
}

static int dispatch(int argc, char **argv)
{
    if (argc == 0) {
        hc_complain("no command given");
        print_overview(stderr);
        return HC_EXIT_USAGE;
    }
    if (g_str_equal(argv[0], "--version") || g_str_equal(argv[0], "-V")) {
        puts(PACKAGE_STRING);
        return EXIT_SUCCESS;
    }
    if (g_str_equal(argv[0], "--help") || g_str_equal(argv[0], "-h"))
        argv[0] = "help";
    return command_named(argv[0])->run(argc, argv);
}

int main(int argc, char **argv)
{
    hc_exit(dispatch(MAX(argc - 1, 0), argv + 1));
}
