/* json.h - how every view writes JSON. */
#pragma once

#include <jansson.h>
#include <stdio.h>

/* A string from any bytes: those that are not UTF-8 become U+FFFD. */
json_t *hc_json_text(const char *bytes);

/* A number, or null for NAN and infinity. */
json_t *hc_json_number(double value);

/* Prints `json` in ASCII, so that no name can drive a terminal, and lets go of it. */
void hc_json_print(json_t *json, FILE *stream);
