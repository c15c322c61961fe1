#include "views/top/tail.h"

#include "model/jitlog/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 1 << 16,
    QUIET_SECONDS = 2, /* after which a file that no run holds is taken to be cut */
};

struct hc_tail {
    int fd;
    bool is_file;
    off_t offset;
    struct timespec modified; /* as of the last read */
    gint64 last_news_us;
    struct hc_unpacker *unpacker;
};

static struct stat status_of(const struct hc_tail *tail)
{
    struct stat status = {0};

    fstat(tail->fd, &status);
    return status;
}

static void set_errno_error(GError **error)
{
    g_set_error_literal(error, HC_LOG_ERROR, HC_LOG_ERROR_IO, g_strerror(errno));
}

struct hc_tail *hc_tail_new(int fd)
{
    struct hc_tail *tail = g_new0(struct hc_tail, 1);

    tail->fd = fd;
    tail->is_file = S_ISREG(status_of(tail).st_mode);
    tail->last_news_us = g_get_monotonic_time();
    tail->unpacker = hc_unpacker_new(true);
    return tail;
}

struct hc_tail *hc_tail_open(const char *path, GError **error)
{
    int fd =
        g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);

    if (fd < 0) {
        set_errno_error(error);
        return NULL;
    }
    if (!isatty(fd))
        return hc_tail_new(fd);
    close(fd);
    g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_IO, "it is a terminal, not a log");
    return NULL;
}

void hc_tail_free(struct hc_tail *tail)
{
    hc_unpacker_free(tail->unpacker);
    close(tail->fd);
    g_free(tail);
}

bool hc_tail_is_growing(const struct hc_tail *tail)
{
    return tail->is_file && hc_input_has_writer(tail->fd);
}

/* A writer other than a collector, such as `ssh host tail -f log >copy`, takes no lock. */
static bool may_grow(const struct hc_tail *tail)
{
    gint64 quiet_seconds = MAX((g_get_monotonic_time() - tail->last_news_us) / G_USEC_PER_SEC,
                               time(NULL) - 1 - tail->modified.tv_sec);

    return tail->is_file && (quiet_seconds < QUIET_SECONDS || hc_tail_is_growing(tail));
}

enum hc_flow hc_tail_read(struct hc_tail *tail, hc_bytes_fn consume, void *context, GError **error)
{
    guint8 piece[PIECE_BYTES];

    /* A FIFO that has yet to have a writer reads as ended, but does not poll as ready. */
    if (poll(&(struct pollfd){.fd = tail->fd, .events = POLLIN}, 1, 0) <= 0)
        return HC_FLOW_DRY;
    tail->modified = status_of(tail).st_mtim;

    ssize_t size = read(tail->fd, piece, sizeof piece);
    if (size == 0 || (size < 0 && errno == ECONNRESET))
        return may_grow(tail) ? HC_FLOW_DRY : HC_FLOW_OVER;
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return HC_FLOW_DRY;
    if (size < 0) {
        set_errno_error(error);
        return HC_FLOW_FAILED;
    }
    tail->offset += size;
    tail->last_news_us = g_get_monotonic_time();
    return hc_unpacker_feed(tail->unpacker, piece, size, consume, context, error) ? HC_FLOW_MORE
                                                                                  : HC_FLOW_FAILED;
}

int hc_tail_descriptor(const struct hc_tail *tail)
{
    return tail->is_file ? -1 : tail->fd;
}

bool hc_tail_has_shrunk(const struct hc_tail *tail)
{
    return tail->is_file && status_of(tail).st_size < tail->offset;
}

bool hc_tail_has_changed(const struct hc_tail *tail)
{
    struct timespec modified = status_of(tail).st_mtim;

    return tail->is_file &&
           (modified.tv_sec != tail->modified.tv_sec || modified.tv_nsec != tail->modified.tv_nsec);
}

bool hc_tail_rewind(struct hc_tail *tail)
{
    if (!tail->is_file || lseek(tail->fd, 0, SEEK_SET) < 0)
        return false;
    tail->offset = 0;
    tail->last_news_us = g_get_monotonic_time();
    hc_unpacker_free(tail->unpacker);
    tail->unpacker = hc_unpacker_new(true);
    return true;
}
