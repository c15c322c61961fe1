/* options.h - reads a command's flags, and answers --help. */
#pragma once

#include "base/settings.h"
#include "cli/failure.h"

enum { HC_MOST_REPEATS = 64 };

/* A switch sets `present`; an option with a value has `value_name` and sets `value`. */
struct hc_option {
    const char *name;
    const char *help;
    char letter;  /* or 0 */
    bool repeats; /* `value` is a NULL-ended array, with room for HC_MOST_REPEATS */
    bool *present;
    const char *value_name;
    const char **value;
    const char *implied; /* if not NULL, the value unless one follows an = */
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
