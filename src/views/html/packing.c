#include "views/html/packing.h"

void hc_pack(GByteArray *packed, guint64 number)
{
    guint8 bytes[10];
    guint count = 0;

    for (; number >= 0x80; number >>= 7)
        bytes[count++] = number | 0x80;
    bytes[count++] = number;
    g_byte_array_append(packed, bytes, count);
}

json_t *hc_packed_json(const GByteArray *packed)
{
    g_autofree char *text = g_base64_encode(packed->data, packed->len);

    return json_string(text);
}
