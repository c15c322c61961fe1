/* warning_list.h - the notes under a view, as an array of struct hc_warning. */
#pragma once

#include "views/display/json.h"
#include "views/display/terminal.h"

#define HC_NOTE_LABEL "  note: "

struct hc_warning {
    const char *kind; /* for programs; it must outlive the list */
    char *message;    /* may quote a target's bytes */
};

/* The list owns the messages. */
GArray *hc_warning_list_new(void);

G_GNUC_PRINTF(3, 4) void hc_warn(GArray *warnings, const char *kind, const char *format, ...);

void hc_warning_list_drop(GArray *warnings, const char *kind);

/* Appends a paragraph for each. */
void hc_warning_list_append(const GArray *warnings, struct hc_terminal terminal, GString *out);

/* A new array of objects, each with a `kind` and a `message`. */
json_t *hc_warning_list_json(const GArray *warnings);
