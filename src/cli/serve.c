/* serve.c - hotcharge serve: a running process's flame graph and pprof profiles, over HTTP. */
#include "cli/commands.h"

#include "cli/lens_flags.h"
#include "cli/values.h"
#include "cli/watched_process.h"
#include "views/serve/listener.h"
#include "views/serve/server.h"
#include "views/serve/token.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { MOST_READS_A_TURN = 256 };

struct serve_flags {
    struct hc_address address;
    const char *token_file;
    struct hc_lens lens;
    pid_t pid;
};

struct service {
    pid_t pid;
    struct hc_lens lens;
    struct hc_tail *stream;
    struct hc_history *history;
    struct hc_server *server;
    int stop_signals; /* a signalfd */
    char *url;        /* until it has been printed */
};

static struct serve_flags parse(int argc, char **argv)
{
    struct serve_flags flags = {0};
    struct hc_lens_flags lens = {0};
    const char *address = "127.0.0.1:0";
    const struct hc_option options[] = {
        {"listen", "where to listen (default: 127.0.0.1:0, any free port)",
         .value_name = "HOST:PORT", .value = &address, .heading = "The server"},
        {"token-file", "take the token from FILE (default: a random one)", .value_name = "FILE",
         .value = &flags.token_file},
        HC_LENS_OPTIONS(&lens, "Time and frames"),
        {0},
    };
    const struct hc_usage usage = {
        .operands = "PID",
        .description =
            "Serve the profile of a process of yours over HTTP, attaching to it if need be,\n"
            "until its run ends. The first line of output is a URL that holds a secret token.\n"
            "Under that URL:\n\n"
            "  /                               the flame graph of the last minute\n"
            "  /debug/pprof/profile?seconds=N  the next N seconds, for go tool pprof",
        .options = options,
    };

    flags.pid = hc_pid_from_operands(argv[0], hc_options_parse(&usage, argc, argv));
    flags.lens = hc_lens_from_flags(argv[0], &lens);
    if (!hc_address_parse(address, &flags.address))
        hc_usage_error(argv[0],
                       "--listen needs HOST:PORT, such as localhost:6060 or [::1]:6060, with a "
                       "port up to 65535; not '%s'",
                       address);
    return flags;
}

static int watch_for_stop_signals(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

/* Returns false when no more will come. */
static bool read_stream(struct service *service, GError **error)
{
    enum hc_flow flow = HC_FLOW_MORE;

    for (int i = 0; i < MOST_READS_A_TURN && flow == HC_FLOW_MORE; i++)
        flow = hc_tail_read(service->stream, hc_history_feed, service->history, error);
    if (flow == HC_FLOW_FAILED) {
        g_prefix_error(error, "process %d: ", service->pid);
        return false;
    }
    if (hc_history_has_ended(service->history)) {
        hc_complain("the run of process %d has ended", service->pid);
        return false;
    }
    if (flow == HC_FLOW_OVER)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_PIPE, "process %d: its collector %s",
                    service->pid,
                    service->url ? "has ended, or has too many viewers"
                                 : "was killed, or dropped serve for falling behind");
    return flow != HC_FLOW_OVER;
}

/* Not before the collector has taken us on: whoever reads the URL counts on it. */
static void announce_when_ready(struct service *service)
{
    if (!service->url || hc_history_end_ns(service->history) == 0)
        return;
    puts(service->url);
    hc_flush_or_exit(EXIT_FAILURE);
    g_clear_pointer(&service->url, g_free);
}

static void serve_until_end(struct service *service, GError **error)
{
    while (read_stream(service, error)) {
        announce_when_ready(service);
        if (!service->url)
            hc_server_work(service->server);
        hc_history_forget_before(service->history, hc_server_needs_from_ns(service->server));

        struct pollfd sources[] = {
            {.fd = service->stop_signals, .events = POLLIN},
            {.fd = hc_tail_descriptor(service->stream), .events = POLLIN},
            {.fd = service->url ? -1 : hc_server_descriptor(service->server), .events = POLLIN},
        };
        poll(sources, G_N_ELEMENTS(sources), hc_server_timeout_ms(service->server));
        if (sources[0].revents)
            return;
    }
}

static void serve_stream(struct service *service, const struct hc_listener *listener,
                         const char *token, GError **error)
{
    g_autofree char *escaped_token = g_uri_escape_string(token, NULL, FALSE);

    service->server =
        hc_server_new(listener->socket, token, service->history, service->lens, error);
    if (!service->server)
        return;
    service->url = g_strdup_printf("%s/%s", listener->origin, escaped_token);
    service->stop_signals = watch_for_stop_signals();
    serve_until_end(service, error);
    hc_server_close(service->server);
    close(service->stop_signals);
    g_free(service->url);
}

static void serve(const struct serve_flags *flags, GError **error)
{
    g_autofree char *token =
        flags->token_file ? hc_token_read(flags->token_file, error) : hc_token_random(error);
    struct hc_watched_process process = {.pid = flags->pid};
    struct hc_listener listener;

    if (!token || !hc_listener_open(&listener, &flags->address, error))
        return;

    struct hc_tail *stream = hc_watched_process_connect(&process, error);
    if (!stream) {
        close(listener.socket);
        return;
    }

    struct service service = {
        .pid = process.pid, .lens = flags->lens, .stream = stream, .history = hc_history_new()};
    serve_stream(&service, &listener, token, error);
    hc_history_free(service.history);
    hc_tail_free(stream);
}

int hc_command_serve(int argc, char **argv)
{
    struct serve_flags flags = parse(argc, argv);
    g_autoptr(GError) error = NULL;

    serve(&flags, &error);
    if (error)
        hc_complain("%s", error->message);
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
