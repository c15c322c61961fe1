#include "collector/sinks/viewers.h"

#include "collector/system/clock.h"
#include "model/profile/log_writer.h"

#include <errno.h>
#include <poll.h>
#include <stddef.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    MOST_VIEWERS = 16,
    MOST_BYTES_BEHIND = 4 << 20, /* beyond the first flush, which holds the whole run so far */
    LAST_FLUSH_MS = 50,          /* for all viewers together, if it does not fit their sockets */
};

struct viewer {
    int socket;
    struct hc_log_writer *writer;
    GByteArray *unsent;
    size_t allowance; /* of unsent bytes; 0 before the first flush */
};

struct hc_viewers {
    const struct hc_profile *totals;
    int listener;
    int events; /* an edge-triggered epoll over every socket */
    GPtrArray *all;
};

/* Opens a socket and binds or connects it. Returns it, or a negative errno value. */
static int open_socket(pid_t collector, uint64_t token, bool binds)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    /* The token tells apart collectors that have the same pid in different namespaces. */
    int length = g_snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "hotcharge/%d/%08x",
                            collector, (guint32)token);
    socklen_t size = offsetof(struct sockaddr_un, sun_path) + 1 + length;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return -errno;
    if (binds ? bind(fd, (void *)&address, size) == 0 && listen(fd, MOST_VIEWERS) == 0
              : connect(fd, (void *)&address, size) == 0)
        return fd;

    int error = errno;
    close(fd);
    return -error;
}

static bool may_view(uid_t viewer, uid_t collector)
{
    return viewer == collector || viewer == 0;
}

static uid_t user_at_other_end(int socket)
{
    struct ucred peer = {.uid = (uid_t)-1};

    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer.uid;
}

int hc_viewers_connect(pid_t collector, uint64_t token)
{
    int socket = open_socket(collector, token, false);

    if (socket < 0 || may_view(geteuid(), user_at_other_end(socket)))
        return socket;
    close(socket);
    return -EACCES;
}

static void watch(struct hc_viewers *viewers, int socket, uint32_t events)
{
    epoll_ctl(viewers->events, EPOLL_CTL_ADD, socket,
              &(struct epoll_event){.events = events | EPOLLET});
}

static void free_viewer(void *data)
{
    struct viewer *viewer = data;

    close(viewer->socket);
    hc_log_writer_free(viewer->writer);
    g_byte_array_unref(viewer->unsent);
    g_free(viewer);
}

struct hc_viewers *hc_viewers_new(const struct hc_profile *totals, uint64_t token)
{
    struct hc_viewers viewers = {
        .totals = totals,
        .listener = open_socket(getpid(), token, true),
        .events = epoll_create1(EPOLL_CLOEXEC),
        .all = g_ptr_array_new_with_free_func(free_viewer),
    };

    watch(&viewers, viewers.listener, EPOLLIN);
    return g_memdup2(&viewers, sizeof viewers);
}

void hc_viewers_free(struct hc_viewers *viewers)
{
    g_ptr_array_unref(viewers->all);
    if (viewers->listener >= 0)
        close(viewers->listener);
    if (viewers->events >= 0)
        close(viewers->events);
    g_free(viewers);
}

int hc_viewers_descriptor(const struct hc_viewers *viewers)
{
    return viewers->events;
}

/* Takes one backlog's worth at most, so that callers who keep coming cannot hold the collector. */
static void admit_newcomers(struct hc_viewers *viewers)
{
    for (int i = 0; i <= MOST_VIEWERS; i++) {
        int socket = accept4(viewers->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

        if (socket < 0)
            return;
        if (viewers->all->len == MOST_VIEWERS || !may_view(user_at_other_end(socket), geteuid())) {
            close(socket);
            continue;
        }
        struct viewer viewer = {.socket = socket,
                                .writer = hc_log_writer_new(viewers->totals->catalog, 0),
                                .unsent = g_byte_array_new()};
        g_ptr_array_add(viewers->all, g_memdup2(&viewer, sizeof viewer));
        watch(viewers, socket, EPOLLOUT);
    }
}

/* Returns false if the viewer has gone, or is too far behind. */
static bool send_what_fits(struct viewer *viewer)
{
    GByteArray *unsent = viewer->unsent;
    ssize_t sent = unsent->len ? send(viewer->socket, unsent->data, unsent->len, MSG_NOSIGNAL) : 0;

    if (sent > 0)
        g_byte_array_remove_range(unsent, 0, sent);
    return (sent >= 0 || errno == EAGAIN) && unsent->len <= viewer->allowance;
}

static void send_to_all(struct hc_viewers *viewers)
{
    for (guint i = viewers->all->len; i-- > 0;)
        if (!send_what_fits(viewers->all->pdata[i]))
            g_ptr_array_remove_index_fast(viewers->all, i);
}

void hc_viewers_serve(struct hc_viewers *viewers)
{
    struct epoll_event events[MOST_VIEWERS + 1];

    epoll_wait(viewers->events, events, G_N_ELEMENTS(events), 0);
    admit_newcomers(viewers);
    send_to_all(viewers);
}

static void send_until(struct viewer *viewer, gint64 deadline)
{
    struct pollfd room = {.fd = viewer->socket, .events = POLLOUT};

    while (send_what_fits(viewer) && viewer->unsent->len > 0) {
        int left_ms = (deadline - hc_monotonic_us()) / G_TIME_SPAN_MILLISECOND;

        if (left_ms <= 0 || poll(&room, 1, left_ms) <= 0)
            return;
    }
}

static bool is_new(const struct viewer *viewer)
{
    return viewer->allowance == 0;
}

bool hc_viewers_have_newcomer(const struct hc_viewers *viewers)
{
    for (guint i = 0; i < viewers->all->len; i++)
        if (is_new(viewers->all->pdata[i]))
            return true;
    return false;
}

static void write_window(struct viewer *viewer, const struct hc_window *totals,
                         const struct hc_window *window)
{
    enum hc_flush what = is_new(viewer) ? HC_FLUSH_FULL : HC_FLUSH_NEWS;

    if (is_new(viewer))
        hc_log_writer_flush(viewer->writer, totals, HC_FLUSH_NEWS, viewer->unsent);
    hc_log_writer_flush(viewer->writer, window, window->ended ? HC_FLUSH_LAST : what,
                        viewer->unsent);
    if (is_new(viewer))
        viewer->allowance = viewer->unsent->len + MOST_BYTES_BEHIND;
}

void hc_viewers_write(struct hc_viewers *viewers, const struct hc_window *window)
{
    gint64 deadline = hc_monotonic_us() + LAST_FLUSH_MS * G_TIME_SPAN_MILLISECOND;

    for (guint i = 0; i < viewers->all->len; i++) {
        struct viewer *viewer = viewers->all->pdata[i];
        bool keeps_up = viewer->unsent->len == 0;

        write_window(viewer, &viewers->totals->sum, window);
        if (window->ended && keeps_up)
            send_until(viewer, deadline);
    }
    send_to_all(viewers);
}

void hc_viewers_sweep(struct hc_viewers *viewers, const struct hc_sweep *sweep)
{
    for (guint i = 0; i < viewers->all->len; i++) {
        struct viewer *viewer = viewers->all->pdata[i];

        hc_log_writer_sweep(viewer->writer, sweep, viewer->unsent);
    }
}
