#include "views/json.h"

#include <glib.h>
#include <math.h>

json_t *hc_json_text(const char *bytes)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);

    return json_string(valid);
}

json_t *hc_json_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

void hc_json_print(json_t *json, FILE *stream)
{
    json_dumpf(json, stream, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    fputc('\n', stream);
    json_decref(json);
}
