#include "cli/progress.h"

#include <stdio.h>
#include <unistd.h>

enum { QUIET_US = 500000, REDRAW_US = 100000, PROGRESS_WIDTH = 40 };

static gint64 next_draw_us;
static bool progress_is_shown;

static void draw_progress(const char *path, guint64 done, guint64 size, void *context)
{
    (void)path;
    (void)context;
    if (g_get_monotonic_time() < next_draw_us)
        return;

    g_autofree char *amount = size ? g_strdup_printf("%.0f%%", 100 * (double)done / (double)size)
                                   : g_strdup_printf("%.1f MB", (double)done / 1e6);
    fprintf(stderr, "\rhotcharge: reading the log: %-10s", amount);
    next_draw_us = g_get_monotonic_time() + REDRAW_US;
    progress_is_shown = true;
}

const struct hc_progress *hc_progress_begin(void)
{
    static const struct hc_progress progress = {.report = draw_progress};

    next_draw_us = g_get_monotonic_time() + QUIET_US;
    return isatty(STDERR_FILENO) ? &progress : NULL;
}

void hc_progress_end(void)
{
    if (progress_is_shown)
        fprintf(stderr, "\r%*s\r", PROGRESS_WIDTH, "");
    progress_is_shown = false;
}
