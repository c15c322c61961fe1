#include "views/top/panels.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { STREAM_PANEL_ROWS = 5 };

/* Ends a line of a panel, of which `used` columns are taken. */
static void append_name(const struct hc_canvas *canvas, GString *out, enum hc_style style, int used,
                        const char *name)
{
    g_autofree char *text = hc_canvas_fit(canvas, name, canvas->width - used);

    hc_terminal_append(canvas->outlook->terminal, out, style, text);
    g_string_append_c(out, '\n');
}

static void append_callers(const struct hc_canvas *canvas, GString *out,
                           const struct hc_ranked *callee, guint room)
{
    g_autoptr(GArray) callers = hc_rank_callers(canvas->watch, callee->object);
    g_autofree char *title = g_strconcat("callers of ", callee->object->name, NULL);
    guint64 total_ns = 0;

    hc_canvas_append_rule(canvas, out, HC_PLAIN, title);
    for (guint i = 0; i < callers->len; i++)
        total_ns += g_array_index(callers, struct hc_ranked, i).total_ns;
    for (guint i = 0; i < MIN(callers->len, room); i++) {
        const struct hc_ranked *caller = &g_array_index(callers, struct hc_ranked, i);
        g_autofree char *figures = g_strdup_printf(
            "  %5.1f%%  %8.2f s  ", 100 * (double)caller->total_ns / (double)MAX(total_ns, 1),
            hc_seconds(caller->total_ns));

        g_string_append(out, figures);
        append_name(canvas, out, HC_PLAIN, (int)strlen(figures),
                    caller->object ? caller->object->name : "[no caller]");
    }
}

static void append_triggers(const struct hc_canvas *canvas, GString *out, guint room)
{
    const GArray *triggers = canvas->watch->profile->sum.triggers;
    g_autofree char *title = g_strdup_printf("triggers: %" PRIu64, canvas->watch->triggers);

    hc_canvas_append_rule(canvas, out, HC_PLAIN, title);
    for (guint ago = 1; ago <= MIN(triggers->len, room); ago++) {
        const struct hc_trigger *trigger =
            &g_array_index(triggers, struct hc_trigger, triggers->len - ago);
        g_autoptr(GString) figures = g_string_new(NULL);

        g_string_printf(figures, "  %7.2f s  ", hc_seconds(trigger->time_ns));
        if (trigger->cause > HC_CAUSE_WATERMARK)
            g_string_append_printf(figures, "%-9s  ", hc_cause_names[trigger->cause]);
        else if (!isnan(trigger->share))
            g_string_append_printf(figures, "at %5.1f%%  ", 100 * CLAMP(trigger->share, 0, 1));
        if (trigger->process && canvas->watch->profile->catalog->processes->len > 1)
            g_string_append_printf(figures, "pid %u  ", trigger->process->pid);
        g_string_append(out, figures->str);
        append_name(canvas, out, hc_canvas_style_of_trigger(canvas, trigger->time_ns),
                    (int)figures->len, trigger->object->name);
    }
}

void hc_append_panels(const struct hc_canvas *canvas, GString *out, const GArray *ranking)
{
    const struct hc_outlook *outlook = canvas->outlook;
    guint room = outlook->height ? MAX(outlook->height / 6, 1) : STREAM_PANEL_ROWS;

    if (outlook->shows_callers && ranking->len > 0)
        append_callers(canvas, out, &g_array_index(ranking, struct hc_ranked, outlook->cursor),
                       room + 1);
    if (!outlook->height || outlook->height >= HC_LEAST_HEIGHT_FOR_PANELS)
        append_triggers(canvas, out, room);
}
