/*
 * text.h - turns a target's names into text that is safe to show and fits its place.
 *
 * Widths are terminal columns. Results are the caller's to g_free().
 */
#pragma once

/*
 * Takes any bytes and gives valid UTF-8 on one line. Invalid bytes become U+FFFD; control and
 * invisible formatting characters, which could drive a terminal or reorder a line, are spelled out.
 */
char *hc_text_harmless(const char *bytes);

/* A function's name with no template arguments or parameters. It takes any bytes. */
char *hc_text_bare_name(const char *name);

/* The same, but with its template arguments. */
char *hc_text_without_parameters(const char *name);

/* The rest take harmless text. */
int hc_text_width(const char *text);

/* Drops the middle of a text that is too wide. */
char *hc_text_shorten(const char *text, int width);

/* Drops the end instead. */
char *hc_text_shorten_end(const char *text, int width);

/* Drops the middle of a function's name, but first its template arguments and parameters. */
char *hc_text_shorten_name(const char *name, int width);
