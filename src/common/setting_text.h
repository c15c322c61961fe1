/* setting_text.h - reads settings and other quantities as people type them. */
#pragma once

#include "base/settings.h"

/*
 * Reads a number, bare or with one of `units`, which is NULL or ends with one that has no name.
 * Parts in ever smaller units add up, as in 1h30m.
 */
bool hc_read_quantity(const char *text, const struct hc_unit *units, double *value);

/* Reads a number as people type it, in any locale. On failure `message` says what is wanted. */
bool hc_setting_parse(enum hc_setting_id id, const char *text, double *value, char *message,
                      size_t size);
