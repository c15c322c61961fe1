/*
 * commands.h - the subcommands of the hotcharge program.
 *
 * To add one: write src/cli/NAME.c, list it in local.mk, declare it here, and give it a line in
 * the table in main.c. Each gets its own name as argv[0], reads its flags with hc_options_parse(),
 * which also answers --help, and returns the exit status. main() checks what went to stdout.
 */
#pragma once

int hc_command_run(int argc, char **argv);
int hc_command_attach(int argc, char **argv);
int hc_command_report(int argc, char **argv);
int hc_command_annotate(int argc, char **argv);
int hc_command_export(int argc, char **argv);
int hc_command_diff(int argc, char **argv);
int hc_command_top(int argc, char **argv);
int hc_command_serve(int argc, char **argv);
int hc_command_ctl(int argc, char **argv);
int hc_command_traces(int argc, char **argv);

/* Started by the library, never by hand, so --help leaves it out. */
int hc_command_collect(int argc, char **argv);
