/* protobuf.h - appends the fields of a protocol buffer message. */
#pragma once

#include <glib.h>

/* A bare number, as in a packed list. */
void hc_protobuf_varint(GByteArray *message, guint64 value);

/* Leaves out a zero, which is the default. */
void hc_protobuf_number(GByteArray *message, guint field, guint64 value);

void hc_protobuf_bytes(GByteArray *message, guint field, const void *bytes, guint length);

/* Appends a message or a packed list, and frees it. */
void hc_protobuf_take(GByteArray *message, guint field, GByteArray *inner);
