/* packing.h - long lists of whole numbers, in a form that is small and quick for unpack.js. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Seven bits to a byte, the lowest first. The top bit says that more follow. */
void hc_pack(GByteArray *packed, guint64 number);

/* A new string, in base64. */
json_t *hc_packed_json(const GByteArray *packed);
