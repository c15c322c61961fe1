#include "top/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    PIECE_BYTES = 1 << 16,
    GZIP_FIRST_BYTE = 0x1f, /* a jitlog's is 0x1e */
    GZIP_ONLY = 16,         /* added to zlib's window bits */
    QUIET_SECONDS = 2,      /* after which a file that no run holds is taken to be cut */
};

/* A stream may go on for ever, so only the ratio can tell a bomb. */
enum { MOST_RATIO = 100, ANY_RATIO_BELOW_BYTES = 64 << 20 };

struct hc_source {
    int fd;
    bool is_file;
    bool is_packed;
    off_t offset;
    guint64 unpacked;
    struct timespec modified; /* as of the last read */
    gint64 last_news_us;
    z_stream stream;
};

static struct stat status_of(const struct hc_source *source)
{
    struct stat status = {0};

    fstat(source->fd, &status);
    return status;
}

static void set_errno_error(GError **error)
{
    g_set_error_literal(error, HC_LOG_ERROR, HC_LOG_ERROR_IO, g_strerror(errno));
}

struct hc_source *hc_source_new(int fd)
{
    struct hc_source *source = g_new0(struct hc_source, 1);

    source->fd = fd;
    source->is_file = S_ISREG(status_of(source).st_mode);
    source->last_news_us = g_get_monotonic_time();
    if (inflateInit2(&source->stream, MAX_WBITS + GZIP_ONLY) != Z_OK)
        g_error("out of memory");
    return source;
}

struct hc_source *hc_source_open(const char *path, GError **error)
{
    int fd =
        g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);

    if (fd < 0) {
        set_errno_error(error);
        return NULL;
    }
    if (!isatty(fd))
        return hc_source_new(fd);
    close(fd);
    g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_IO, "it is a terminal, not a log");
    return NULL;
}

void hc_source_free(struct hc_source *source)
{
    inflateEnd(&source->stream);
    close(source->fd);
    g_free(source);
}

static bool unpack(struct hc_source *source, hc_bytes_fn consume, void *context, GError **error)
{
    z_stream *stream = &source->stream;
    guint8 piece[PIECE_BYTES];

    do {
        /* Like gzread(), ignore what follows a member, unless it is another. */
        if (stream->total_in == 0 && stream->avail_in > 0 && *stream->next_in != GZIP_FIRST_BYTE)
            return true;
        stream->next_out = piece;
        stream->avail_out = sizeof piece;

        int status = inflate(stream, Z_NO_FLUSH);
        size_t size = sizeof piece - stream->avail_out;
        source->unpacked += size;
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
            g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_DAMAGED,
                        "damaged gzip data after byte offset %" G_GUINT64_FORMAT ": %s",
                        source->unpacked, zError(status));
            return false;
        }
        if (source->unpacked > MAX(ANY_RATIO_BELOW_BYTES, (guint64)source->offset * MOST_RATIO)) {
            g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_LIMIT,
                        "it unpacks past the limit of %d times its size; if you trust it, gunzip "
                        "it first",
                        MOST_RATIO);
            return false;
        }
        if (!consume(piece, size, context, error))
            return false;
        if (status == Z_STREAM_END)
            inflateReset(stream);
    } while (stream->avail_in > 0 || stream->avail_out == 0);
    return true;
}

bool hc_source_is_growing(const struct hc_source *source)
{
    if (!source->is_file)
        return false;
    if (flock(source->fd, LOCK_SH | LOCK_NB) < 0)
        return errno == EWOULDBLOCK;
    flock(source->fd, LOCK_UN);
    return false;
}

/* A writer other than a collector, such as `ssh host tail -f log >copy`, takes no lock. */
static bool may_grow(const struct hc_source *source)
{
    gint64 quiet_seconds = MAX((g_get_monotonic_time() - source->last_news_us) / G_USEC_PER_SEC,
                               time(NULL) - 1 - source->modified.tv_sec);

    return source->is_file && (quiet_seconds < QUIET_SECONDS || hc_source_is_growing(source));
}

enum hc_flow hc_source_read(struct hc_source *source, hc_bytes_fn consume, void *context,
                            GError **error)
{
    guint8 piece[PIECE_BYTES];

    /* A FIFO that has yet to have a writer reads as ended, but does not poll as ready. */
    if (poll(&(struct pollfd){.fd = source->fd, .events = POLLIN}, 1, 0) <= 0)
        return HC_FLOW_DRY;
    source->modified = status_of(source).st_mtim;

    ssize_t size = read(source->fd, piece, sizeof piece);
    if (size == 0 || (size < 0 && errno == ECONNRESET))
        return may_grow(source) ? HC_FLOW_DRY : HC_FLOW_OVER;
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return HC_FLOW_DRY;
    if (size < 0) {
        set_errno_error(error);
        return HC_FLOW_FAILED;
    }
    if (source->offset == 0)
        source->is_packed = piece[0] == GZIP_FIRST_BYTE;
    source->offset += size;
    source->last_news_us = g_get_monotonic_time();
    source->stream.next_in = piece;
    source->stream.avail_in = size;

    bool ok = source->is_packed ? unpack(source, consume, context, error)
                                : consume(piece, size, context, error);
    source->stream.next_in = NULL;
    return ok ? HC_FLOW_MORE : HC_FLOW_FAILED;
}

int hc_source_descriptor(const struct hc_source *source)
{
    return source->is_file ? -1 : source->fd;
}

bool hc_source_has_shrunk(const struct hc_source *source)
{
    return source->is_file && status_of(source).st_size < source->offset;
}

bool hc_source_has_changed(const struct hc_source *source)
{
    struct timespec modified = status_of(source).st_mtim;

    return source->is_file && (modified.tv_sec != source->modified.tv_sec ||
                               modified.tv_nsec != source->modified.tv_nsec);
}

bool hc_source_rewind(struct hc_source *source)
{
    if (!source->is_file || lseek(source->fd, 0, SEEK_SET) < 0)
        return false;
    source->offset = 0;
    source->unpacked = 0;
    source->last_news_us = g_get_monotonic_time();
    inflateReset(&source->stream);
    return true;
}
