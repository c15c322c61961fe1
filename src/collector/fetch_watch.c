#include "collector/fetch_watch.h"

#include "collector/system/clock.h"
#include "collector/system/procfs.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

enum { QUIET_US = 300000, REDRAW_US = 100000 };

/* Every signal is blocked, so these stay pending. */
static bool is_interrupted(void)
{
    sigset_t pending;

    sigpending(&pending);
    return sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM);
}

/* A terminal gets a countdown, and anything else one line. */
static void draw(struct hc_fetch_watch *watch, double seconds_left)
{
    struct hc_output *messages = *watch->messages;
    gint64 now_us = hc_monotonic_us();

    if (watch->next_draw_us == 0)
        watch->next_draw_us = now_us + QUIET_US;
    if (now_us < watch->next_draw_us)
        return;

    bool is_terminal = isatty(hc_output_descriptor(messages));
    g_autofree char *line =
        g_strdup_printf("%shotcharge: fetching debug files, for up to %.0f s; Ctrl-C skips them%s",
                        is_terminal ? "\r" : "", ceil(seconds_left), is_terminal ? "" : "\n");
    hc_output_write(messages, line, strlen(line));
    hc_output_send(messages, 0);
    watch->drawn_width = is_terminal ? (int)(strlen(line) + strlen("^C")) : 0;
    watch->next_draw_us = is_terminal ? now_us + REDRAW_US : G_MAXINT64;
}

static void erase(struct hc_fetch_watch *watch)
{
    if (watch->drawn_width == 0)
        return;

    g_autofree char *blank = g_strdup_printf("\r%*s\r", watch->drawn_width, "");
    hc_output_write(*watch->messages, blank, strlen(blank));
    hc_output_send(*watch->messages, 0);
    watch->drawn_width = 0;
}

static bool may_wait(double seconds_left, void *context)
{
    struct hc_fetch_watch *watch = context;

    if (is_interrupted())
        return false;
    if (!watch->is_supervised)
        return !hc_drain_saw_first_exit(watch->drain);

    /* While the command runs, the terminal is its own. */
    if (hc_process_is_dead(watch->first_pid))
        draw(watch, seconds_left);
    return true;
}

static void end(const char *module_name, bool is_abandoned, void *context)
{
    struct hc_fetch_watch *watch = context;

    erase(watch);
    if (!is_abandoned || watch->has_noted)
        return;

    g_autofree char *name = g_utf8_make_valid(module_name, -1);
    g_autofree char *detail = g_strdup_printf(
        "stopped waiting for the debug file of %s, so names or lines may be missing; fetch it "
        "with debuginfod-find, or unset DEBUGINFOD_URLS",
        name);
    hc_notes_add(watch->notes, "debuginfod", detail, 1);
    watch->has_noted = true;
}

void hc_fetch_watch_start(struct hc_fetch_watch *watch, struct hc_symbols *symbols)
{
    watch->watcher = (struct hc_fetch_watcher){.may_wait = may_wait, .end = end, .context = watch};
    hc_symbols_watch_fetches(symbols, &watch->watcher);
}
