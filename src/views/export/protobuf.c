#include "views/export/protobuf.h"

enum { WIRE_VARINT = 0, WIRE_BYTES = 2, WIRE_TYPE_BITS = 3 };

void hc_protobuf_varint(GByteArray *message, guint64 value)
{
    do {
        guint8 byte = (value & 0x7f) | (value > 0x7f ? 0x80 : 0);

        g_byte_array_append(message, &byte, 1);
        value >>= 7;
    } while (value);
}

void hc_protobuf_number(GByteArray *message, guint field, guint64 value)
{
    if (value == 0)
        return;
    hc_protobuf_varint(message, field << WIRE_TYPE_BITS | WIRE_VARINT);
    hc_protobuf_varint(message, value);
}

void hc_protobuf_bytes(GByteArray *message, guint field, const void *bytes, guint length)
{
    hc_protobuf_varint(message, field << WIRE_TYPE_BITS | WIRE_BYTES);
    hc_protobuf_varint(message, length);
    g_byte_array_append(message, bytes, length);
}

void hc_protobuf_take(GByteArray *message, guint field, GByteArray *inner)
{
    hc_protobuf_bytes(message, field, inner->data, inner->len);
    g_byte_array_unref(inner);
}
