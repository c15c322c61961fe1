#include "views/display/json.h"

#include <math.h>

json_t *hc_json_text(const char *bytes)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);

    return json_string(valid);
}

void hc_json_put_text(json_t *object, const char *key, const char *bytes)
{
    json_object_set_new(object, key, hc_json_text(bytes));
}

void hc_json_put_number(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, isfinite(value) ? json_real(value) : json_null());
}

void hc_json_put_bool(json_t *object, const char *key, bool value)
{
    json_object_set_new(object, key, json_boolean(value));
}

void hc_json_put_count(json_t *object, const char *key, guint64 count)
{
    json_object_set_new(object, key, json_integer((json_int_t)MIN(count, G_MAXINT64)));
}

json_t *hc_json_put_array(json_t *object, const char *key)
{
    json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

json_t *hc_json_put_object(json_t *object, const char *key)
{
    json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *hc_json_append_object(json_t *array)
{
    json_array_append_new(array, json_object());
    return json_array_get(array, json_array_size(array) - 1);
}

void hc_json_print(json_t *json, FILE *stream)
{
    json_dumpf(json, stream, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    fputc('\n', stream);
    json_decref(json);
}
