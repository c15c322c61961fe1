#include "views/serve/server.h"

#include "views/serve/request.h"

#include <poll.h>

enum {
    MOST_CONNECTIONS = 256,
    MOST_WAITING = 64,
    MOST_REQUEST_BYTES = 32 << 10,

    ASKING_MS = 10000,
    ASKING_IN_A_CROWD_MS = 1000,
    READING_MS = 30000,
    COLLECTOR_MS = 10000, /* how long after its span a profile waits for the samples */
    CLOSING_MS = 2000,
    CHECK_MS = 250,
};

static const guint64 PAGE_NS = 60e9;

/* A sample may be in the ring still, when the collector closes the window of its time. */
static const guint64 STRAGGLER_NS = 100e6;

enum stage {
    ASKING,
    WAITING, /* for the samples of a profile; its connection is suspended */
    READING,
};

struct client {
    struct MHD_Connection *connection;
    int socket;
    enum stage stage;
    gint64 since_us; /* when that stage began */
    struct hc_request request;
};

struct hc_server {
    struct MHD_Daemon *daemon;
    const char *token;
    const struct hc_history *history;
    struct hc_lens lens;
    GPtrArray *clients;
    struct hc_reply page; /* one serves all, until the history moves on */
    guint64 page_end_ns;
    bool is_closing;
};

static void enter(struct client *client, enum stage stage)
{
    client->stage = stage;
    client->since_us = g_get_monotonic_time();
}

static gint64 ms_in_stage(const struct client *client)
{
    return (g_get_monotonic_time() - client->since_us) / G_TIME_SPAN_MILLISECOND;
}

static guint count_in(const struct hc_server *server, enum stage stage)
{
    guint count = 0;

    for (guint i = 0; i < server->clients->len; i++)
        count += ((const struct client *)server->clients->pdata[i])->stage == stage;
    return count;
}

static void track_connection(void *context, struct MHD_Connection *connection, void **slot,
                             enum MHD_ConnectionNotificationCode event)
{
    struct hc_server *server = context;
    struct client *client = *slot;

    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        *slot = client = g_new0(struct client, 1);
        client->connection = connection;
        client->socket =
            hc_mhd.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        enter(client, ASKING);
        g_ptr_array_add(server->clients, client);
    } else {
        hc_reply_clear(&client->request.reply);
        g_ptr_array_remove(server->clients, client);
    }
}

/* libmicrohttpd then calls handle() again, which sends the reply. */
static void end_wait(struct client *client, struct hc_reply reply)
{
    client->request = (struct hc_request){HC_ANSWERED, .reply = reply};
    enter(client, READING);
    hc_mhd.resume_connection(client->connection);
}

/* One that has only stopped sending looks the same as one that has gone, so both stay till now. */
static bool make_room_to_wait(struct hc_server *server)
{
    if (count_in(server, WAITING) < MOST_WAITING)
        return true;
    for (guint i = 0; i < server->clients->len; i++) {
        struct client *client = server->clients->pdata[i];
        struct pollfd hang_up = {.fd = client->socket, .events = POLLRDHUP};

        if (client->stage == WAITING && poll(&hang_up, 1, 0) > 0)
            end_wait(client, hc_reply_refusal(MHD_HTTP_SERVICE_UNAVAILABLE, "you hung up"));
    }
    return count_in(server, WAITING) < MOST_WAITING;
}

static struct hc_reply latest_page(struct hc_server *server)
{
    if (!server->page.response || server->page_end_ns != hc_history_end_ns(server->history)) {
        hc_reply_clear(&server->page);
        server->page = hc_reply_page(server->history, server->lens, PAGE_NS);
        server->page_end_ns = hc_history_end_ns(server->history);
    }
    return server->page;
}

static enum MHD_Result send_reply(struct client *client, struct hc_reply reply)
{
    enter(client, READING);
    return hc_mhd.queue_response(client->connection, reply.status, reply.response);
}

static enum MHD_Result begin_wait(struct hc_server *server, struct client *client)
{
    if (server->is_closing) {
        client->request.reply = hc_reply_refusal(MHD_HTTP_SERVICE_UNAVAILABLE, "serve is ending");
    } else if (!make_room_to_wait(server)) {
        client->request.reply = hc_reply_refusal(
            MHD_HTTP_SERVICE_UNAVAILABLE, "%d profiles are being taken already", MOST_WAITING);
    } else {
        enter(client, WAITING);
        hc_mhd.suspend_connection(client->connection);
        return MHD_YES;
    }
    return send_reply(client, client->request.reply);
}

/* Is called when the headers have come, when the request is whole, and after a wait. */
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version G_GNUC_UNUSED,
                              const char *body G_GNUC_UNUSED, size_t *body_size G_GNUC_UNUSED,
                              void **slot)
{
    struct hc_server *server = context;
    struct client *client = *slot;

    if (!client) {
        *slot = client = hc_mhd.get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
                             ->socket_context;
        client->request = hc_request_read(connection, method, path, server->token);
        if (client->request.kind != HC_ANSWERED)
            return MHD_YES;
    }
    if (client->request.kind == HC_WANTS_PROFILE)
        return begin_wait(server, client);
    return send_reply(client, client->request.kind == HC_WANTS_PAGE ? latest_page(server)
                                                                    : client->request.reply);
}

struct hc_server *hc_server_new(int listener, const char *token, const struct hc_history *history,
                                struct hc_lens lens, GError **error)
{
    if (!hc_mhd_load(error))
        return NULL;

    struct hc_server *server = g_new0(struct hc_server, 1);
    server->daemon = hc_mhd.start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, handle, server,
        MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)MOST_REQUEST_BYTES,
        MHD_OPTION_NOTIFY_CONNECTION, track_connection, server, MHD_OPTION_END);
    if (!server->daemon) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "libmicrohttpd could not start");
        g_free(server);
        return NULL;
    }
    server->token = token;
    server->history = history;
    server->lens = lens;
    server->clients = g_ptr_array_new_with_free_func(g_free);
    return server;
}

static guint64 span_start_ns(const struct hc_server *server, const struct client *client)
{
    return hc_history_time_at(server->history, client->since_us);
}

static struct client *next_to_answer(const struct hc_server *server)
{
    for (guint i = 0; i < server->clients->len; i++) {
        struct client *client = server->clients->pdata[i];
        guint64 length_ns = client->request.length_ns;

        if (client->stage == WAITING &&
            (server->is_closing ||
             hc_history_end_ns(server->history) >=
                 span_start_ns(server, client) + length_ns + STRAGGLER_NS ||
             ms_in_stage(client) > (gint64)(length_ns / 1000000) + COLLECTOR_MS))
            return client;
    }
    return NULL;
}

static void answer(struct hc_server *server, struct client *client)
{
    end_wait(client, hc_reply_profile(server->history, server->lens, span_start_ns(server, client),
                                      client->request.length_ns));
}

/* libmicrohttpd's own timeout starts again with every byte, so a trickle would never meet it. */
static void drop_slow_clients(const struct hc_server *server)
{
    int asking_ms = server->clients->len < MOST_CONNECTIONS ? ASKING_MS : ASKING_IN_A_CROWD_MS;

    for (guint i = 0; i < server->clients->len; i++) {
        const struct client *client = server->clients->pdata[i];

        if (client->stage != WAITING &&
            ms_in_stage(client) > (client->stage == ASKING ? asking_ms : READING_MS))
            shutdown(client->socket, SHUT_RDWR);
    }
}

void hc_server_work(struct hc_server *server)
{
    struct client *client = next_to_answer(server);

    /* One at a time, so that the stream is read in between: the collector drops a slow viewer. */
    if (client)
        answer(server, client);
    hc_mhd.run(server->daemon);
    drop_slow_clients(server);
}

int hc_server_descriptor(const struct hc_server *server)
{
    return hc_mhd.get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

int hc_server_timeout_ms(const struct hc_server *server)
{
    MHD_UNSIGNED_LONG_LONG timeout_ms = CHECK_MS;

    hc_mhd.get_timeout(server->daemon, &timeout_ms);
    return next_to_answer(server) ? 0 : (int)MIN(timeout_ms, CHECK_MS);
}

guint64 hc_server_needs_from_ns(const struct hc_server *server)
{
    guint64 from_ns = MAX(hc_history_end_ns(server->history), PAGE_NS) - PAGE_NS;

    for (guint i = 0; i < server->clients->len; i++) {
        const struct client *client = server->clients->pdata[i];

        if (client->stage == WAITING)
            from_ns = MIN(from_ns, span_start_ns(server, client));
    }
    return from_ns;
}

void hc_server_close(struct hc_server *server)
{
    server->is_closing = true;
    for (struct client *client; (client = next_to_answer(server));)
        answer(server, client);

    gint64 deadline_us = g_get_monotonic_time() + CLOSING_MS * G_TIME_SPAN_MILLISECOND;
    struct pollfd news = {.fd = hc_server_descriptor(server), .events = POLLIN};
    for (hc_server_work(server);
         count_in(server, READING) > 0 && g_get_monotonic_time() < deadline_us;
         hc_server_work(server))
        poll(&news, 1, hc_server_timeout_ms(server));
    hc_mhd.stop_daemon(server->daemon);
    hc_reply_clear(&server->page);
    g_ptr_array_unref(server->clients);
    g_free(server);
}
