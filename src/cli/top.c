/* top.c - hotcharge top: what is hot now, in a running process or a log. */
#include "cli/commands.h"

#include "cli/lens_flags.h"
#include "cli/values.h"
#include "cli/watched_process.h"
#include "views/top/interactive.h"
#include "views/top/plain.h"
#include "views/top/screen.h"

#include <locale.h>
#include <math.h>

enum { USUAL_ROWS = 10 };

/* As typed. */
struct top_flags {
    const char *count, *interval, *top, *sort, *filter, *watermark, *halflife;
    bool callers, plain;
    struct hc_lens_flags lens;
};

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
    return (guint64)ceil(seconds * 1e9);
}

static double override_from_flag(const char *command, enum hc_setting_id id, const char *text,
                                 const struct hc_watched_process *process)
{
    if (text && process->pid)
        hc_usage_error(command, "--%s is for a log; change a process with `hotcharge ctl %d %s=%s`",
                       hc_settings[id].name, process->pid, hc_settings[id].name, text);
    return text ? hc_setting_from_flag(command, id, text) : NAN;
}

static const char *parse(int argc, char **argv, struct top_flags *flags)
{
    const struct hc_option options[] = {
        {"sort", "order the functions by this column (default: heat)", HC_WORDS(hc_order_names),
         .value = &flags->sort, .heading = "What to list"},
        {"filter", "list only the functions or modules with this text", .value_name = "TEXT",
         .value = &flags->filter},
        {"show-callers", "show the callers of the first function", .present = &flags->callers},
        HC_LENS_OPTIONS(&flags->lens, "Time and frames"),
        {"watermark", "view a log with this watermark", .value_name = "X",
         .value = &flags->watermark, .heading = "For a log"},
        {"halflife", "view a log with this half-life", .value_name = "S",
         .value = &flags->halflife},
        {"plain", "print frames, even on a terminal", .present = &flags->plain,
         .heading = "Plain frames, which any of these turns on"},
        {"count", "stop after N frames", 'n', .value_name = "N", .value = &flags->count},
        {"interval", "seconds of the run between frames (default: 1)", .value_name = "S",
         .value = &flags->interval},
        {"top", "list N functions in a frame (default: 10)", .value_name = "N",
         .value = &flags->top},
        {0},
    };
    const struct hc_usage usage = {
        .operands = "PID|LOG|-",
        .description =
            "Show what is hot now in a process of yours, attaching to it if need be, or in a\n"
            "log: growing or finished, gzip or not, from a file, a FIFO or standard input.\n"
            "Press ? for the keys. If the output is no terminal, print plain frames until the\n"
            "run ends.",
        .options = options,
    };
    char **operands = hc_options_parse(&usage, argc, argv);

    if (!operands[0] || operands[1])
        hc_usage_error(argv[0], "top needs one process id or log, or - for standard input");
    return operands[0];
}

static void print_now(const char *frame)
{
    puts(frame);
    hc_flush_or_exit(EXIT_FAILURE);
}

static void show(struct hc_watch *watch, const struct top_flags *flags, struct hc_outlook *outlook,
                 struct hc_plain_frames frames, struct hc_watched_process *process, GError **error)
{
    const struct hc_steering to_process = hc_watched_process_steering(process);
    const struct hc_steering *steering = process->pid ? &to_process : NULL;
    bool is_plain = flags->plain || flags->count || flags->interval || flags->top;

    setlocale(LC_CTYPE, "");
    int keyboard = is_plain ? -1 : hc_screen_open();
    if (keyboard >= 0) {
        hc_interact(watch, outlook, steering, keyboard, error);
        hc_screen_close();
    } else {
        outlook->terminal = hc_terminal_of(stdout);
        hc_print_frames(watch, outlook, steering, frames, error);
    }
}

static void explain(const char *name, const struct hc_watched_process *process, const GError *error)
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
    struct top_flags flags = {.sort = "heat"};
    const char *operand = parse(argc, argv, &flags);
    struct hc_watched_process process = {.pid = hc_pid_in(operand)};
    g_autoptr(GString) filter = g_string_new(flags.filter);
    struct hc_outlook outlook = {
        .order = hc_word_from_flag(argv[0], "sort", flags.sort, hc_order_names, HC_ORDERS),
        .filter = filter,
        .shows_callers = flags.callers,
        .rows = count_from_flag(argv[0], "top", flags.top, USUAL_ROWS),
    };
    struct hc_plain_frames frames = {
        .print = print_now,
        .thins_replays = !flags.interval,
        .most = count_from_flag(argv[0], "count", flags.count, G_MAXUINT64),
        .interval_ns = interval_from_flag(argv[0], flags.interval ? flags.interval : "1"),
    };
    struct hc_lens lens = hc_lens_from_flags(argv[0], &flags.lens);
    double watermark = override_from_flag(argv[0], HC_WATERMARK, flags.watermark, &process);
    double halflife = override_from_flag(argv[0], HC_HALFLIFE, flags.halflife, &process);
    g_autofree char *name =
        process.pid ? g_strdup_printf("process %d", process.pid) : g_strdup(hc_input_name(operand));
    g_autoptr(GError) error = NULL;
    struct hc_tail *tail =
        process.pid ? hc_watched_process_connect(&process, &error) : hc_tail_open(operand, &error);

    if (tail) {
        struct hc_watch watch;

        hc_watch_init(&watch, tail, name, lens);
        watch.overrides[HC_WATERMARK] = watermark;
        watch.overrides[HC_HALFLIFE] = halflife;
        show(&watch, &flags, &outlook, frames, &process, &error);
        hc_watch_clear(&watch);
    }
    if (error)
        explain(name, &process, error);
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
