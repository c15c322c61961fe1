/* top.c - hotcharge top: what is hot now, in a running process or a log. */
#include "cli/commands.h"

#include "cli/options.h"
#include "cli/remote.h"
#include "cli/values.h"
#include "collector/viewers.h"
#include "top/interactive.h"
#include "top/screen.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <poll.h>
#include <string.h>

enum { USUAL_ROWS = 10, REPLAY_PARTS = 20 };

static const double NS_A_SECOND = 1e9;

struct flags {
    const char *count, *interval, *top, *sort, *filter, *watermark, *halflife;
    bool callers, plain;
};

struct process {
    pid_t pid;
    uint64_t token; /* of its run, as the pid may be used again */
};

struct printer {
    struct hc_outlook *outlook;
    guint64 frames_left;
    guint64 interval_ns;
    guint64 next_ns;
    bool skips_the_past;
    bool thins_replays;
    bool has_waited; /* since the last frame, so this is no replay */
};

static struct hc_source *connect_to(struct process *process, GError **error)
{
    struct hc_remote remote;

    if (!hc_remote_open(&remote, process->pid, error))
        return NULL;
    *process = (struct process){remote.pid, remote.channel.shared->token};

    pid_t collector = remote.channel.shared->collector_pid;
    hc_remote_close(&remote);

    int socket = collector ? hc_viewers_connect(collector, process->token) : -1;
    if (socket >= 0)
        return hc_source_new(socket);
    if (!collector)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                    "process %d has no collector to watch, as it writes neither a log nor a "
                    "report; start it with `hotcharge run`, or with HOTCHARGE_JITLOG=/dev/null",
                    process->pid);
    else
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                    "cannot reach the collector of process %d: %s", process->pid,
                    socket == -ECONNREFUSED ? "it has ended, or is in another network namespace"
                                            : g_strerror(-socket));
    return NULL;
}

static bool reopen(const struct process *process, struct hc_remote *remote, GError **error)
{
    if (!hc_remote_open(remote, process->pid, error))
        return false;
    if (remote->channel.shared->token == process->token)
        return true;
    hc_remote_close(remote);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "process %d has left this run",
                process->pid);
    return false;
}

static bool set_in_process(void *process, enum hc_setting_id id, double value, GError **error)
{
    struct hc_remote remote;

    if (!reopen(process, &remote, error))
        return false;
    hc_remote_set(&remote, id, value);
    hc_remote_close(&remote);
    return true;
}

/* The log has only the first process's settings, and only once that has taken a sample. */
static void refresh_from_process(void *process, struct hc_watch *watch)
{
    static const enum hc_setting_id shown[] = {HC_WATERMARK, HC_HALFLIFE};
    struct hc_remote remote;

    if (!reopen(process, &remote, NULL))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++) {
        double value = hc_remote_get(&remote, shown[i]);

        if (hc_setting_accepts(shown[i], value))
            watch->overrides[shown[i]] = value;
    }
    watch->is_paused = remote.panel->is_paused;
    hc_remote_close(&remote);
}

static void print_frame(struct hc_watch *watch, struct printer *printer)
{
    struct hc_outlook *outlook = printer->outlook;

    if (printer->frames_left == 0)
        return;

    g_autoptr(GArray) ranking = hc_rank_functions(watch, outlook->order, outlook->filter->str);
    g_autoptr(GString) frame = hc_frame_draw(watch, ranking, outlook);
    printer->frames_left--;
    puts(frame->str);
    hc_flush_or_exit(EXIT_FAILURE);
}

static void print_frame_if_due(struct hc_watch *watch, void *context)
{
    struct printer *printer = context;

    if (printer->skips_the_past || watch->time_ns < printer->next_ns)
        return;
    print_frame(watch, printer);

    guint64 gap_ns =
        printer->thins_replays && !printer->has_waited ? watch->time_ns / REPLAY_PARTS : 0;
    printer->next_ns =
        (watch->time_ns / printer->interval_ns + MAX(gap_ns / printer->interval_ns, 1)) *
        printer->interval_ns;
    printer->has_waited = false;
}

static bool print_frames(struct hc_watch *watch, struct printer *printer,
                         const struct hc_steering *steering, GError **error)
{
    printer->outlook->terminal = hc_terminal_of(stdout);
    printer->next_ns = printer->interval_ns;
    printer->skips_the_past = hc_source_is_growing(watch->source);
    watch->after_flush = print_frame_if_due;
    watch->context = printer;
    while (printer->frames_left > 0) {
        guint restarts = watch->restarts;
        enum hc_flow flow = hc_watch_read(watch, error);

        if (watch->restarts != restarts)
            printer->next_ns = printer->interval_ns;
        if (flow == HC_FLOW_OVER)
            print_frame(watch, printer);
        if (flow == HC_FLOW_OVER || flow == HC_FLOW_FAILED)
            return flow == HC_FLOW_OVER;
        if (flow == HC_FLOW_MORE)
            continue;
        printer->skips_the_past = false;
        printer->has_waited = true;
        if (steering)
            steering->refresh(steering->context, watch);
        poll(&(struct pollfd){.fd = hc_source_descriptor(watch->source), .events = POLLIN}, 1,
             HC_WATCH_RETRY_MS);
    }
    return true;
}

static guint64 count_from_flag(const char *command, const char *flag, const char *text,
                               guint64 otherwise)
{
    return text ? hc_count_from_flag(command, flag, text, 1, G_MAXINT) : otherwise;
}

static guint64 interval_from_flag(const char *command, const char *text)
{
    double seconds = hc_seconds_in(text);

    if (!(seconds > 0))
        hc_usage_error(command, "--interval needs a number of seconds above 0, not '%s'", text);
    return (guint64)ceil(seconds * NS_A_SECOND);
}

static enum hc_order order_from_flag(const char *command, const char *text)
{
    for (int order = 0; order < HC_ORDERS; order++)
        if (g_ascii_strcasecmp(text, hc_order_names[order]) == 0)
            return order;
    hc_usage_error(command, "--sort needs heat, self, total, fired or name, not '%s'", text);
}

static double override_from_flag(const char *command, enum hc_setting_id id, const char *text,
                                 const struct process *process)
{
    if (text && process->pid)
        hc_usage_error(command, "--%s is for a log; change a process with `hotcharge ctl %d %s=%s`",
                       hc_settings[id].name, process->pid, hc_settings[id].name, text);
    return text ? hc_setting_from_flag(command, id, text) : NAN;
}

static const char *parse(int argc, char **argv, struct flags *flags)
{
    const struct hc_option options[] = {
        {"sort", "by heat (default), self, total, fired or name", .value_name = "ORDER",
         .value = &flags->sort},
        {"filter", "list only the functions or modules with this text", .value_name = "TEXT",
         .value = &flags->filter},
        {"show-callers", "show the callers of the first function", .present = &flags->callers},
        {"watermark", "view a log with this watermark", .value_name = "X",
         .value = &flags->watermark},
        {"halflife", "view a log with this half-life", .value_name = "S",
         .value = &flags->halflife},
        {"plain", "print frames, even on a terminal; so do the next three",
         .present = &flags->plain},
        {"count", "stop after N frames", 'n', .value_name = "N", .value = &flags->count},
        {"interval", "seconds of the run between frames (default 1)", .value_name = "S",
         .value = &flags->interval},
        {"top", "list N functions in a frame (default 10)", .value_name = "N",
         .value = &flags->top},
        {0},
    };
    const struct hc_usage usage = {
        .operands = "PID|LOG|-",
        .description =
            "Show what is hot now in a profiled process of yours, or in a log: growing or\n"
            "finished, gzip or not, from a file, a FIFO or standard input. Press ? for the\n"
            "keys. If the output is no terminal, print plain frames until the run ends.",
        .options = options,
    };
    char **operands = hc_options_parse(&usage, argc, argv);

    if (!operands[0] || operands[1])
        hc_usage_error(argv[0], "top needs one process id or log, or - for standard input");
    return operands[0];
}

/* A log whose name is a number is written ./123. */
static pid_t pid_in(const char *operand)
{
    g_autofree char *digits = g_strstrip(g_strdup(operand));
    guint64 pid = 0;

    return g_ascii_string_to_unsigned(digits, 10, 1, G_MAXINT, &pid, NULL) ? (pid_t)pid : 0;
}

static bool show(struct hc_watch *watch, const struct flags *flags, struct printer *printer,
                 struct process *process, GError **error)
{
    const struct hc_steering to_process = {set_in_process, refresh_from_process, process};
    const struct hc_steering *steering = process->pid ? &to_process : NULL;
    bool is_plain = flags->plain || flags->count || flags->interval || flags->top;

    setlocale(LC_CTYPE, "");
    int keyboard = is_plain ? -1 : hc_screen_open();
    if (keyboard < 0)
        return print_frames(watch, printer, steering, error);

    bool ok = hc_interact(watch, printer->outlook, steering, keyboard, error);
    hc_screen_close();
    return ok;
}

static void explain(const char *name, const struct process *process, const GError *error)
{
    if (process->pid && g_error_matches(error, HC_LOG_ERROR, HC_LOG_ERROR_EMPTY))
        hc_complain("%s: its collector has ended, or has too many viewers", name);
    else if (g_error_matches(error, HC_LOG_ERROR, HC_LOG_ERROR_FOREIGN))
        hc_complain("%s: %s; read it with 'hotcharge traces'", name, error->message);
    else if (error->domain == HC_LOG_ERROR)
        hc_complain("%s: %s", name, error->message);
    else
        hc_complain("%s", error->message);
}

int hc_command_top(int argc, char **argv)
{
    struct flags flags = {.sort = "heat"};
    const char *operand = parse(argc, argv, &flags);
    struct process process = {.pid = pid_in(operand)};
    g_autoptr(GString) filter = g_string_new(flags.filter);
    struct hc_outlook outlook = {
        .order = order_from_flag(argv[0], flags.sort),
        .filter = filter,
        .shows_callers = flags.callers,
        .rows = count_from_flag(argv[0], "top", flags.top, USUAL_ROWS),
    };
    struct printer printer = {
        .outlook = &outlook,
        .thins_replays = !flags.interval,
        .frames_left = count_from_flag(argv[0], "count", flags.count, G_MAXUINT64),
        .interval_ns = interval_from_flag(argv[0], flags.interval ? flags.interval : "1"),
    };
    double watermark = override_from_flag(argv[0], HC_WATERMARK, flags.watermark, &process);
    double halflife = override_from_flag(argv[0], HC_HALFLIFE, flags.halflife, &process);
    g_autofree char *name =
        process.pid ? g_strdup_printf("process %d", process.pid) : g_strdup(hc_input_name(operand));
    g_autoptr(GError) error = NULL;
    struct hc_source *source =
        process.pid ? connect_to(&process, &error) : hc_source_open(operand, &error);

    if (source) {
        struct hc_watch watch;

        hc_watch_init(&watch, source, name);
        watch.overrides[HC_WATERMARK] = watermark;
        watch.overrides[HC_HALFLIFE] = halflife;
        show(&watch, &flags, &printer, &process, &error);
        hc_watch_clear(&watch);
    }
    if (error)
        explain(name, &process, error);
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
