#include "top/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 1 << 16,
    QUIET_SECONDS = 2, /* after which a file that no run holds is taken to be cut */
};

struct hc_source {
    int fd;
    bool is_file;
    off_t offset;
    struct timespec modified; /* as of the last read */
    gint64 last_news_us;
    struct hc_unpacker *unpacker;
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
    source->unpacker = hc_unpacker_new(true);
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
    hc_unpacker_free(source->unpacker);
    close(source->fd);
    g_free(source);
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
    source->offset += size;
    source->last_news_us = g_get_monotonic_time();
    return hc_unpacker_feed(source->unpacker, piece, size, consume, context, error)
               ? HC_FLOW_MORE
               : HC_FLOW_FAILED;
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
    source->last_news_us = g_get_monotonic_time();
    hc_unpacker_free(source->unpacker);
    source->unpacker = hc_unpacker_new(true);
    return true;
}
