/* unpacker.h - passes on the bytes of a log as they come, unpacked if they are gzip. */
#pragma once

#include "model/jitlog/error.h"

#include <stdbool.h>

typedef bool (*hc_bytes_fn)(const guint8 *bytes, size_t size, void *context, GError **error);

struct hc_unpacker;

/* A stream that `is_endless` is limited only in how many times its size it unpacks to. */
struct hc_unpacker *hc_unpacker_new(bool is_endless);
void hc_unpacker_free(struct hc_unpacker *unpacker);

/* Takes the next bytes, at least one, and hands what they hold to `consume`, until that fails. */
bool hc_unpacker_feed(struct hc_unpacker *unpacker, const guint8 *bytes, size_t size,
                      hc_bytes_fn consume, void *context, GError **error);

/* Whether it is gzip that has stopped short of its end. */
bool hc_unpacker_is_cut(const struct hc_unpacker *unpacker);
