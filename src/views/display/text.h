/*
 * text.h - turns a target's names into text that is safe to show and fits its place.
 *
 * Widths are terminal columns. Results are the caller's to g_free().
 */
#pragma once

#include <stdint.h>

#define HC_ELLIPSIS "..."
enum { HC_ELLIPSIS_WIDTH = sizeof HC_ELLIPSIS - 1 };

/*
 * Takes any bytes and gives valid UTF-8 on one line. Invalid bytes become U+FFFD; control and
 * invisible formatting characters, which could drive a terminal or reorder a line, are spelled out.
 */
char *hc_text_harmless(const char *bytes);

/* The rest take harmless text. */
int hc_text_width(const char *text);

/* Drops the middle of a text that is too wide. */
char *hc_text_shorten(const char *text, int width);

/* Drops the end instead. */
char *hc_text_shorten_end(const char *text, int width);

static inline const char *hc_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
