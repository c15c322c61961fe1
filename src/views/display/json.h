/* json.h - how every view writes JSON. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* A string from any bytes: those that are not UTF-8 become U+FFFD. */
json_t *hc_json_text(const char *bytes);

void hc_json_put_text(json_t *object, const char *key, const char *bytes);
void hc_json_put_number(json_t *object, const char *key, double value); /* null if not finite */
void hc_json_put_bool(json_t *object, const char *key, bool value);
void hc_json_put_count(json_t *object, const char *key, guint64 count);

/* These add an empty one and return it, borrowed. */
json_t *hc_json_put_array(json_t *object, const char *key);
json_t *hc_json_put_object(json_t *object, const char *key);
json_t *hc_json_append_object(json_t *array);

/* Prints `json` in ASCII, so that no name can drive a terminal, and lets go of it. */
void hc_json_print(json_t *json, FILE *stream);
