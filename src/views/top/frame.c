#include "views/top/frame.h"

#include "model/profile/load.h"
#include "views/display/text.h"
#include "views/shared/warnings.h"
#include "views/top/heat_table.h"
#include "views/top/panels.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_NOTICES = 2 };

static int count_lines(const GString *text)
{
    int lines = 0;

    for (const char *at = text->str; (at = strchr(at, '\n')); at++)
        lines++;
    return lines;
}

static const char *state_of(const struct hc_watch *watch)
{
    if (watch->is_over)
        return watch->profile->sum.ended ? "ended" : "cut short";
    if (watch->is_paused)
        return "paused";
    return watch->time_ns > 0 ? "running" : "waiting";
}

static void append_headline(const struct hc_canvas *canvas, GString *out)
{
    const struct hc_watch *watch = canvas->watch;
    const struct hc_profile *profile = watch->profile;
    g_autoptr(GString) figures = g_string_new(NULL);

    g_string_printf(figures, ", %s at %.1f s", state_of(watch), hc_seconds(watch->time_ns));
    if (!watch->is_over && !isnan(watch->load))
        g_string_append_printf(figures, ", %.0f%% CPU", 100 * watch->load);
    g_string_append_printf(figures, ", %" PRIu64 " sample%s, %" PRIu64 " lost",
                           profile->sum.sampled.count, hc_plural(profile->sum.sampled.count),
                           hc_profile_lost(profile));

    g_autofree char *command =
        hc_canvas_fit(canvas, *profile->sum.command ? profile->sum.command : watch->name,
                      MAX(canvas->width - (int)(strlen("hotcharge: ") + figures->len), 12));
    hc_terminal_append(canvas->outlook->terminal, out, HC_BOLD, "hotcharge: ");
    hc_terminal_append(canvas->outlook->terminal, out, HC_BOLD, command);
    g_string_append_printf(out, "%s\n", figures->str);
}

static void append_settings(const struct hc_canvas *canvas, GString *out)
{
    const struct hc_outlook *outlook = canvas->outlook;
    double halflife = hc_watch_setting(canvas->watch, HC_HALFLIFE);
    g_autofree char *filter = hc_text_harmless(outlook->filter->str);

    if (canvas->watch->lens.time != HC_TIME_CPU)
        g_string_append_printf(out, "%s, ", hc_time_words[canvas->watch->lens.time]);
    else if (canvas->cost_ms > 0)
        g_string_append_printf(out, "payback of %.4g ms in %.4g s, ", canvas->cost_ms,
                               hc_watch_setting(canvas->watch, HC_HORIZON));
    else
        g_string_append_printf(out, "watermark %.4g%%, ", 100 * canvas->watermark);
    if (halflife > 0)
        g_string_append_printf(out, "half-life %.4g s", halflife);
    else
        g_string_append(out, "no decay");
    g_string_append_printf(out, ", sorted by %s", hc_order_names[outlook->order]);
    if (*filter)
        g_string_append_printf(out, ", filter '%s'", filter);
    g_string_append_c(out, '\n');
}

static void append_note(const struct hc_canvas *canvas, GString *out, const char *message)
{
    g_autofree char *text = hc_text_harmless(message);

    hc_terminal_append(canvas->outlook->terminal, out, HC_WARM, "note: ");
    g_string_append_printf(out, "%s\n", text);
}

static void append_rotation(const struct hc_canvas *canvas, GString *out)
{
    guint64 start_ns = 0;

    if (!hc_loader_is_rotated(canvas->watch->loader, &start_ns))
        return;

    g_autofree char *message = g_strdup_printf(
        "this is one rotated log, from %.1f s into its run; top PID follows the whole run",
        hc_seconds(start_ns));
    append_note(canvas, out, message);
}

static GArray *warnings_of(const struct hc_canvas *canvas)
{
    const struct hc_watch *watch = canvas->watch;
    if (watch->lens.time == HC_TIME_CPU)
        return hc_warnings_of(watch->profile, &canvas->summary);

    struct hc_profile shown = hc_lens_copy(watch->lens, watch->profile);
    struct hc_summary summary = hc_summary_of(&shown);
    GArray *warnings = hc_warnings_of(&shown, &summary);
    hc_window_clear(&shown.sum);
    return warnings;
}

/* The kernel's count and the samples agree only at the end, and so do most warnings. */
static void append_notices(const struct hc_canvas *canvas, GString *out)
{
    g_autoptr(GArray) warnings = warnings_of(canvas);
    guint room = canvas->outlook->height ? MOST_NOTICES : G_MAXUINT;

    for (guint i = 0; i < warnings->len && room > 0; i++) {
        const struct hc_warning *warning = &g_array_index(warnings, struct hc_warning, i);

        if (canvas->watch->is_over || g_str_equal(warning->kind, HC_KEY_FOLDED)) {
            append_note(canvas, out, warning->message);
            room--;
        }
    }
}

GString *hc_frame_draw(const struct hc_watch *watch, const GArray *ranking,
                       struct hc_outlook *outlook)
{
    const struct hc_canvas canvas = hc_canvas_of(watch, outlook);
    g_autoptr(GString) panels = g_string_new(NULL);
    GString *out = g_string_new(NULL);

    append_headline(&canvas, out);
    append_settings(&canvas, out);
    append_rotation(&canvas, out);
    append_notices(&canvas, out);
    if (outlook->height >= HC_LEAST_HEIGHT_FOR_PANELS)
        g_string_append_c(out, '\n');
    hc_append_panels(&canvas, panels, ranking);

    int above_panels = outlook->height - count_lines(panels);
    int room = above_panels - count_lines(out) - 1 - (outlook->order == HC_BY_HEAT);
    hc_append_heat_table(&canvas, out, ranking,
                         outlook->height ? (guint)MAX(room, 1) : outlook->rows);
    for (int line = count_lines(out); line < above_panels; line++)
        g_string_append_c(out, '\n');
    return g_string_append(out, panels->str);
}
