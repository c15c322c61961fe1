/*
 * gzread() would be shorter, but it waits for its input, and cannot say how much of a pipe it has
 * read, which is what tells a bomb from a long log.
 */
#include "model/jitlog/unpacker.h"

#define ZLIB_CONST
#include <zlib.h>

enum { PIECE_BYTES = 1 << 16, GZIP_FIRST_BYTE = 0x1f, GZIP_WINDOW_BITS = 16 + MAX_WBITS };

/* Real logs unpack to about 5 times their size; the ratio refuses a bomb long before the cap. */
enum { MOST_UNPACKED_GIB = 4, MOST_RATIO = 100, ANY_RATIO_BELOW_BYTES = 64 << 20 };

struct hc_unpacker {
    bool is_endless;
    guint64 stored; /* bytes taken so far */
    bool is_gzip;

    z_stream stream;
    bool member_ended; /* a gzip file may have several, as after `gzip -c more >>file` */
    guint64 unpacked;
    guint8 unpacked_piece[PIECE_BYTES];
};

struct hc_unpacker *hc_unpacker_new(bool is_endless)
{
    struct hc_unpacker *unpacker = g_new0(struct hc_unpacker, 1);

    unpacker->is_endless = is_endless;
    return unpacker;
}

void hc_unpacker_free(struct hc_unpacker *unpacker)
{
    if (unpacker->is_gzip)
        inflateEnd(&unpacker->stream);
    g_free(unpacker);
}

static bool check_unpacked(const struct hc_unpacker *unpacker, GError **error)
{
    if ((unpacker->is_endless || unpacker->unpacked <= (guint64)MOST_UNPACKED_GIB << 30) &&
        unpacker->unpacked <= MAX(ANY_RATIO_BELOW_BYTES, unpacker->stored * MOST_RATIO))
        return true;
    g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_LIMIT,
                "at byte offset %" G_GUINT64_FORMAT ": it unpacks past the limit of %d GiB, "
                "or %d times its size; if you trust it, gunzip it first",
                unpacker->unpacked, MOST_UNPACKED_GIB, MOST_RATIO);
    return false;
}

static bool refuse_gzip(const struct hc_unpacker *unpacker, int status, GError **error)
{
    g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_DAMAGED,
                "damaged gzip data after byte offset %" G_GUINT64_FORMAT ": %s", unpacker->unpacked,
                unpacker->stream.msg ? unpacker->stream.msg : zError(status));
    return false;
}

/* Zeros after a member are padding, and anything else must start another. */
static bool start_next_member(struct hc_unpacker *unpacker)
{
    z_stream *stream = &unpacker->stream;

    for (; stream->avail_in && *stream->next_in == 0; stream->avail_in--)
        stream->next_in++;
    if (!stream->avail_in)
        return false;
    inflateReset(stream);
    unpacker->member_ended = false;
    return true;
}

static bool unpack(struct hc_unpacker *unpacker, hc_bytes_fn consume, void *context, GError **error)
{
    z_stream *stream = &unpacker->stream;

    while (!unpacker->member_ended || start_next_member(unpacker)) {
        stream->next_out = unpacker->unpacked_piece;
        stream->avail_out = PIECE_BYTES;

        int status = inflate(stream, Z_NO_FLUSH);
        size_t got = PIECE_BYTES - stream->avail_out;

        if (status == Z_BUF_ERROR) /* it needs more input */
            break;
        unpacker->unpacked += got;
        unpacker->member_ended = status == Z_STREAM_END;
        if (status != Z_OK && !unpacker->member_ended)
            return refuse_gzip(unpacker, status, error);
        if (!check_unpacked(unpacker, error) ||
            !consume(unpacker->unpacked_piece, got, context, error))
            return false;
    }
    return true;
}

bool hc_unpacker_feed(struct hc_unpacker *unpacker, const guint8 *bytes, size_t size,
                      hc_bytes_fn consume, void *context, GError **error)
{
    if (unpacker->stored == 0 && bytes[0] == GZIP_FIRST_BYTE) {
        int status = inflateInit2(&unpacker->stream, GZIP_WINDOW_BITS);

        if (status != Z_OK)
            return refuse_gzip(unpacker, status, error);
        unpacker->is_gzip = true;
    }
    unpacker->stored += size;
    if (!unpacker->is_gzip)
        return consume(bytes, size, context, error);
    unpacker->stream.next_in = bytes;
    unpacker->stream.avail_in = size;
    return unpack(unpacker, consume, context, error);
}

bool hc_unpacker_is_cut(const struct hc_unpacker *unpacker)
{
    return unpacker->is_gzip && !unpacker->member_ended;
}
