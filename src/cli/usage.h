/* usage.h - how a command describes its flags and operands. */
#pragma once

#include "base/settings.h"

#include <glib.h>

enum { HC_MOST_REPEATS = 64 };

/* A switch sets `present`; an option with a value sets `value`. */
struct hc_option {
    const char *name;
    const char *help;
    char letter;  /* or 0 */
    bool repeats; /* `value` is a NULL-ended array, with room for HC_MOST_REPEATS */
    int word_count;
    bool *present;
    const char *value_name; /* for --help, which otherwise lists the `words` */
    const char *const *words;
    const char **value;
    const char *implied; /* if not NULL, the value unless one follows an = */
    const char *heading; /* in --help, over this option and those up to the next heading */
};

#define HC_WORDS(array) .words = (array), .word_count = G_N_ELEMENTS(array)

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
    void (*explain_operands)(void);    /* if given, prints more help after the description */
    bool operand_ends_options;         /* the operands are a command, with flags of its own */
};
