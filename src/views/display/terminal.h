/* terminal.h - what a stream can show, and styled text on it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct hc_terminal {
    int width; /* 0 for no limit */
    bool colour;
};

enum hc_style { HC_PLAIN, HC_BOLD, HC_FAINT, HC_HOT, HC_WARM };

/* A stream that is no terminal has no width and no colour. NO_COLOR turns colour off too. */
struct hc_terminal hc_terminal_of(FILE *stream);

/* Appends harmless text. */
void hc_terminal_append(struct hc_terminal terminal, GString *out, enum hc_style style,
                        const char *text);

/* Appends `label` and any bytes as one paragraph, made harmless and wrapped under its start. */
void hc_terminal_append_paragraph(struct hc_terminal terminal, GString *out, enum hc_style style,
                                  const char *label, const char *bytes);
