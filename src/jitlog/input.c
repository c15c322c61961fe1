/*
 * input.c - reads a log, and unpacks it if it is gzip.
 *
 * gzread() would be shorter, but cannot say how much of a pipe it has read, which is what tells a
 * bomb from a long log.
 */
#include "jitlog/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

enum { PIECE_BYTES = 1 << 16, GZIP_FIRST_BYTE = 0x1f, GZIP_WINDOW_BITS = 16 + MAX_WBITS };

/* Real logs unpack to about 5 times their size; the ratio refuses a bomb long before the cap. */
enum { MOST_UNPACKED_GIB = 4, MOST_RATIO = 100, ANY_RATIO_BELOW_BYTES = 64 << 20 };

struct input {
    hc_bytes_fn consume;
    void *context;
    guint64 stored; /* bytes read so far */
    bool is_gzip;

    z_stream stream;
    bool member_ended; /* a gzip file may have several, as after `gzip -c more >>file` */
    guint64 unpacked;
    guint8 stored_piece[PIECE_BYTES];
    guint8 unpacked_piece[PIECE_BYTES];
};

static bool is_stdin(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *hc_input_name(const char *path)
{
    return is_stdin(path) ? "standard input" : path;
}

static bool fail_with_errno(GError **error)
{
    g_set_error_literal(error, HC_LOG_ERROR, HC_LOG_ERROR_IO, g_strerror(errno));
    return false;
}

static bool check_unpacked(const struct input *input, GError **error)
{
    if (input->unpacked <= (guint64)MOST_UNPACKED_GIB << 30 &&
        input->unpacked <= MAX(ANY_RATIO_BELOW_BYTES, input->stored * MOST_RATIO))
        return true;
    g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_LIMIT,
                "at byte offset %" G_GUINT64_FORMAT ": it unpacks past the limit of %d GiB, "
                "or %d times its size; if you trust it, gunzip it first",
                input->unpacked, MOST_UNPACKED_GIB, MOST_RATIO);
    return false;
}

static bool refuse_gzip(const struct input *input, int status, GError **error)
{
    g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_DAMAGED,
                "damaged gzip data after byte offset %" G_GUINT64_FORMAT ": %s", input->unpacked,
                input->stream.msg ? input->stream.msg : zError(status));
    return false;
}

/* As with gzip itself, what follows a member is padding unless it starts another. */
static bool start_next_member(struct input *input)
{
    z_stream *stream = &input->stream;

    for (; stream->avail_in && *stream->next_in == 0; stream->avail_in--)
        stream->next_in++;
    if (!stream->avail_in)
        return false;
    inflateReset(stream);
    input->member_ended = false;
    return true;
}

static bool unpack(struct input *input, size_t size, GError **error)
{
    z_stream *stream = &input->stream;

    stream->next_in = input->stored_piece;
    stream->avail_in = size;
    while (!input->member_ended || start_next_member(input)) {
        stream->next_out = input->unpacked_piece;
        stream->avail_out = PIECE_BYTES;

        int status = inflate(stream, Z_NO_FLUSH);
        size_t got = PIECE_BYTES - stream->avail_out;

        if (status == Z_BUF_ERROR) /* it needs more input */
            break;
        input->unpacked += got;
        input->member_ended = status == Z_STREAM_END;
        if (status != Z_OK && !input->member_ended)
            return refuse_gzip(input, status, error);
        if (!check_unpacked(input, error) ||
            !input->consume(input->unpacked_piece, got, input->context, error))
            return false;
    }
    return true;
}

static bool take_piece(struct input *input, size_t size, GError **error)
{
    if (input->stored == 0 && input->stored_piece[0] == GZIP_FIRST_BYTE) {
        int status = inflateInit2(&input->stream, GZIP_WINDOW_BITS);

        if (status != Z_OK)
            return refuse_gzip(input, status, error);
        input->is_gzip = true;
    }
    input->stored += size;
    return input->is_gzip ? unpack(input, size, error)
                          : input->consume(input->stored_piece, size, input->context, error);
}

bool hc_input_read(const char *path, hc_bytes_fn consume, void *context,
                   const struct hc_progress *progress, bool *cut, GError **error)
{
    int file = is_stdin(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail_with_errno(error);

    struct stat status;
    guint64 size = fstat(file, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
    g_autofree struct input *input = g_new0(struct input, 1);
    bool ok = true;

    input->consume = consume;
    input->context = context;
    for (ssize_t got;
         ok && (got = TEMP_FAILURE_RETRY(read(file, input->stored_piece, PIECE_BYTES))) != 0;) {
        ok = got < 0 ? fail_with_errno(error) : take_piece(input, got, error);
        if (progress)
            progress->report(path, input->stored, size, progress->context);
    }
    *cut = input->is_gzip && !input->member_ended;
    if (input->is_gzip)
        inflateEnd(&input->stream);
    close(file);
    return ok;
}
