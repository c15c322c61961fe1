/* options.h - what the subcommands share: flags, --help, and how they fail. */
#pragma once

#include "core/settings.h"

#include <stdlib.h>

enum { HC_EXIT_USAGE = 2, HC_MOST_REPEATS = 64 };

/* A switch sets `present`; an option with a value has `value_name` and sets `value`. */
struct hc_option {
    const char *name;
    const char *help;
    char letter;  /* or 0 */
    bool repeats; /* `value` is a NULL-ended array, with room for HC_MOST_REPEATS */
    bool *present;
    const char *value_name;
    const char **value;
};

/* What the --name flags of the settings said. The environment is not looked at. */
struct hc_setting_flags {
    const char *text[HC_SETTINGS];      /* as typed, and valid; NULL where not given */
    double values[HC_NUMERIC_SETTINGS]; /* the default where not given */
};

struct hc_usage {
    const char *operands;              /* for the usage line, such as "LOG..." */
    const char *description;           /* lines of up to 80 columns, with no last newline */
    const struct hc_option *options;   /* NULL, or ended by one with no name */
    struct hc_setting_flags *settings; /* if given, each setting with a variable gets a flag */
    bool operand_ends_options;         /* the operands are a command, with flags of its own */
};

/* Returns the operands, NULL-ended. Exits after --help or a usage error. */
char **hc_options_parse(const struct hc_usage *usage, int argc, char **argv);

/* Reads a numeric setting's value, or exits with a usage error that gives its range. */
double hc_setting_from_flag(const char *command, enum hc_setting_id id, const char *text);

/* Prints "hotcharge: " and one line on stderr, made harmless to a terminal. */
__attribute__((format(printf, 1, 2))) void hc_complain(const char *format, ...);

/* Complains, points to the help of `command` (NULL for the program's), and exits 2. */
__attribute__((format(printf, 2, 3))) _Noreturn void hc_usage_error(const char *command,
                                                                    const char *format, ...);

/* If stdout cannot be written, says why and exits. Call it while errno is still the write's. */
void hc_flush_or_exit(int status);

/* Exits with `status`, or with 1 and a message if stdout could not be written. */
_Noreturn void hc_exit(int status);
