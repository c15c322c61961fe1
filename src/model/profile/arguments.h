/*
 * arguments.h - reads the arguments of one op.
 *
 * The first fault is kept in `error`, and the getters then give zeros, so that a caller can read
 * all that it needs and check once.
 */
#pragma once

#include "model/jitlog/reader.h"

enum { HC_MOST_ARGUMENTS = 64 }; /* any further ones are ignored */

struct hc_arguments {
    const char *op;
    GString *storage;
    const char *values[HC_MOST_ARGUMENTS];
    guint count;
    guint next;
    GError *error;
};

/* Splits and unescapes an op's text, leaving out its result. */
void hc_arguments_split(struct hc_arguments *arguments, const char *op, struct hc_span text);

G_GNUC_PRINTF(3, 4)
void hc_arguments_refuse(struct hc_arguments *arguments, enum hc_log_error code, const char *format,
                         ...);

/* The next argument. */
const char *hc_next_text(struct hc_arguments *arguments);
guint64 hc_next_number(struct hc_arguments *arguments, guint64 most);
double hc_next_real(struct hc_arguments *arguments);

/* The value of `key=value` among the arguments not yet read, or `otherwise`. */
const char *hc_option(const struct hc_arguments *arguments, const char *key, const char *otherwise);

/* A whole number, decimal or 0x hex. */
guint64 hc_parse_number(struct hc_arguments *arguments, const char *text, guint64 most);
double hc_parse_real(struct hc_arguments *arguments, const char *text);
