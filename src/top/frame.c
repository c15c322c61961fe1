#include "top/frame.h"

#include "display/function_name.h"
#include "display/table.h"
#include "display/text.h"
#include "views/warnings.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    STREAM_WIDTH = 100, /* what rules span, where there is no limit */
    STREAM_PANEL_ROWS = 5,
    LEAST_HEIGHT_FOR_PANELS = 14,
    MOST_NOTICES = 2,
    BAR_WIDTH = 10,
    LEVELS = 8,
    FRESH_NS = 2000000000, /* a trigger stands out for so long */
};

struct glyphs {
    const char *rule;
    const char *above; /* the watermark */
    const char *heights[LEVELS + 1];
    const char *widths[LEVELS + 1];
};

static const struct glyphs unicode = {
    "─",
    "▲",
    {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"},
    {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"},
};

static const struct glyphs ascii = {
    "-",
    "^",
    {" ", "_", ".", ":", "-", "=", "+", "*", "#"},
    {" ", " ", " ", " ", "#", "#", "#", "#", "#"},
};

enum { HEAT, BAR, HISTORY, SELF, TOTAL, FIRED, FUNCTION, MODULE, COLUMNS };

static const struct hc_column columns[COLUMNS] = {
    [HEAT] = {.title = "heat  "},
    [BAR] = {"", .drop_order = 1},
    [HISTORY] = {"history", .drop_order = 5},
    [SELF] = {"self", .drop_order = 6},
    [TOTAL] = {"total", .drop_order = 4},
    [FIRED] = {"fired", .drop_order = 3},
    [FUNCTION] = {"function", hc_function_name_shorten, .weight = 3, .least_width = 24},
    [MODULE] = {"module", hc_text_shorten, .weight = 1, .least_width = 12, .drop_order = 2},
};

struct scales {
    double bar;
    double history;
};

struct canvas {
    struct hc_watch *watch;
    struct hc_outlook *outlook;
    struct hc_summary summary;
    const struct glyphs *glyphs;
    int width;
    double watermark;
};

static int count_lines(const GString *text)
{
    int lines = 0;

    for (const char *at = text->str; (at = strchr(at, '\n')); at++)
        lines++;
    return lines;
}

static gsize start_of_line(const GString *text, guint line)
{
    const char *at = text->str;

    while (line-- > 0)
        at = strchr(at, '\n') + 1;
    return at - text->str;
}

/* Any bytes, made harmless, and to fit `width` if there is a limit. */
static char *fitted(const struct canvas *canvas, const char *bytes, int width)
{
    g_autofree char *text = hc_text_harmless(bytes);

    return canvas->outlook->terminal.width ? hc_function_name_shorten(text, width)
                                           : g_steal_pointer(&text);
}

static void append_rule(const struct canvas *canvas, GString *out, enum hc_style style,
                        const char *title)
{
    const char *rule = canvas->glyphs->rule;
    g_autofree char *text = fitted(canvas, title, canvas->width - 6);
    g_autoptr(GString) line = g_string_new(NULL);

    g_string_printf(line, "%s%s %s ", rule, rule, text);
    for (int column = hc_text_width(line->str); column < canvas->width; column++)
        g_string_append(line, rule);
    hc_terminal_append(canvas->outlook->terminal, out, style, line->str);
    g_string_append_c(out, '\n');
}

static const char *state_of(const struct hc_watch *watch)
{
    if (watch->is_over)
        return watch->profile->run.ended ? "ended" : "cut short";
    if (watch->is_paused)
        return "paused";
    return watch->time_ns > 0 ? "running" : "waiting";
}

static void append_headline(const struct canvas *canvas, GString *out)
{
    const struct hc_watch *watch = canvas->watch;
    const struct hc_profile *profile = watch->profile;
    g_autoptr(GString) figures = g_string_new(NULL);

    g_string_printf(figures, ", %s at %.1f s", state_of(watch), hc_seconds(watch->time_ns));
    if (!watch->is_over && !isnan(watch->load))
        g_string_append_printf(figures, ", %.0f%% CPU", 100 * watch->load);
    g_string_append_printf(figures, ", %" PRIu64 " sample%s, %" PRIu64 " lost",
                           profile->sampled.count, hc_plural(profile->sampled.count),
                           hc_profile_lost(profile));

    g_autofree char *command =
        fitted(canvas, *profile->run.command ? profile->run.command : watch->name,
               MAX(canvas->width - (int)(strlen("hotcharge: ") + figures->len), 12));
    hc_terminal_append(canvas->outlook->terminal, out, HC_BOLD, "hotcharge: ");
    hc_terminal_append(canvas->outlook->terminal, out, HC_BOLD, command);
    g_string_append_printf(out, "%s\n", figures->str);
}

static void append_settings(const struct canvas *canvas, GString *out)
{
    const struct hc_outlook *outlook = canvas->outlook;
    double halflife = hc_watch_setting(canvas->watch, HC_HALFLIFE);
    g_autofree char *filter = hc_text_harmless(outlook->filter->str);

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

/* The kernel's count and the samples agree only at the end, and so do most warnings. */
static void append_notices(const struct canvas *canvas, GString *out)
{
    if (!canvas->watch->is_over)
        return;

    g_autoptr(GArray) warnings = hc_warnings_of(canvas->watch->profile, &canvas->summary);
    for (guint i = 0; i < warnings->len && (!canvas->outlook->height || i < MOST_NOTICES); i++) {
        g_autofree char *text =
            hc_text_harmless(g_array_index(warnings, struct hc_warning, i).message);

        hc_terminal_append(canvas->outlook->terminal, out, HC_WARM, "note: ");
        g_string_append_printf(out, "%s\n", text);
    }
}

static enum hc_style style_of(const struct canvas *canvas, double heat)
{
    if (heat > canvas->watermark)
        return HC_HOT;
    return heat > canvas->watermark / 3 ? HC_WARM : HC_PLAIN;
}

static int history_width(const struct canvas *canvas)
{
    return canvas->outlook->terminal.width ? CLAMP((canvas->width - 76) / 2, 12, HC_HISTORY_STEPS)
                                           : 20;
}

/* The share that fills a graph of the last `steps`: one for all the rows, which seldom changes. */
static double full_scale(const struct canvas *canvas, const struct hc_ranked *rows, guint count,
                         int steps)
{
    double scale = 1.0 / 16;

    for (guint i = 0; i < count; i++)
        for (int ago = 0; ago < steps; ago++)
            while (scale < 1 && hc_tracks_past(&canvas->watch->tracks, rows[i].track, ago) > scale)
                scale *= 2;
    return scale;
}

static void set_graphs(const struct canvas *canvas, struct hc_table *table,
                       const struct hc_ranked *row, struct scales scales)
{
    g_autoptr(GString) bar = g_string_new(NULL);
    g_autoptr(GString) history = g_string_new(NULL);
    enum hc_style style = style_of(canvas, row->heat);
    int eighths = (int)lround(row->heat / scales.bar * BAR_WIDTH * LEVELS);

    for (int cell = 0; cell < BAR_WIDTH; cell++, eighths -= LEVELS)
        g_string_append(bar, canvas->glyphs->widths[CLAMP(eighths, 0, LEVELS)]);
    for (int ago = history_width(canvas); ago-- > 0;) {
        double share = hc_tracks_past(&canvas->watch->tracks, row->track, ago);
        int level =
            share > HC_LEAST_TOP_SHARE ? (int)ceil(MIN(share / scales.history, 1) * LEVELS) : 0;

        g_string_append(history, canvas->glyphs->heights[level]);
    }
    hc_table_set(table, BAR, style, "%s", bar->str);
    hc_table_set(table, HISTORY, style == HC_PLAIN ? HC_FAINT : style, "%s", history->str);
}

static double percent_of_run(const struct canvas *canvas, guint64 cpu_ns)
{
    const struct hc_watch *watch = canvas->watch;

    if (watch->is_over)
        return 100 * hc_summary_fraction(&canvas->summary, hc_seconds(cpu_ns));
    return 100 * (double)cpu_ns / (double)MAX(watch->profile->sampled.cpu_ns, 1);
}

static enum hc_style style_of_trigger(const struct canvas *canvas, guint64 time_ns)
{
    return time_ns + FRESH_NS > canvas->watch->time_ns ? HC_HOT : HC_PLAIN;
}

static const char *module_of(const struct hc_object *object)
{
    if (object->origin)
        return "[compiled]";
    return object->module ? object->module->name : object->file;
}

static void add_function(const struct canvas *canvas, struct hc_table *table,
                         const struct hc_ranked *row, struct scales scales)
{
    guint64 fired_ns = row->track->last_trigger_ns;
    bool is_above = row->heat > canvas->watermark;

    hc_table_add_row(table);
    hc_table_set(table, HEAT, style_of(canvas, row->heat), "%5.1f%% %s", 100 * row->heat,
                 is_above ? canvas->glyphs->above : " ");
    set_graphs(canvas, table, row, scales);
    hc_table_set(table, SELF, HC_PLAIN, "%5.1f%%", percent_of_run(canvas, row->self_ns));
    hc_table_set(table, TOTAL, HC_PLAIN, "%5.1f%%", percent_of_run(canvas, row->total_ns));
    if (row->track->triggers > 0)
        hc_table_set(table, FIRED, style_of_trigger(canvas, fired_ns), "%.2f s",
                     hc_seconds(fired_ns));
    else
        hc_table_set(table, FIRED, HC_PLAIN, "%6s", ""); /* keeps the column in place */
    hc_table_set(table, FUNCTION, is_above ? HC_BOLD : HC_PLAIN, "%s", row->object->name);
    hc_table_set(table, MODULE, HC_FAINT, "%s", module_of(row->object));
}

static void insert_watermark(const struct canvas *canvas, GString *lines,
                             const struct hc_ranked *rows, guint count)
{
    g_autofree char *title = g_strdup_printf("watermark %.4g%%", 100 * canvas->watermark);
    g_autoptr(GString) rule = g_string_new(NULL);
    guint above = 0;

    while (above < count && rows[above].heat > canvas->watermark)
        above++;
    append_rule(canvas, rule, HC_WARM, title);
    g_string_insert(lines, (gssize)start_of_line(lines, 1 + above), rule->str);
}

static void append_functions(const struct canvas *canvas, GString *out, const GArray *ranking,
                             guint room)
{
    struct hc_outlook *outlook = canvas->outlook;

    if (ranking->len == 0) {
        g_string_append(out, outlook->filter->len ? "  No function matches the filter.\n"
                                                  : "  No samples so far.\n");
        return;
    }
    guint count = MIN(room, ranking->len);
    guint least_first = outlook->cursor < count ? 0 : outlook->cursor - count + 1;
    outlook->first_row =
        CLAMP(outlook->first_row, least_first, MIN(outlook->cursor, ranking->len - count));

    const struct hc_ranked *rows = &g_array_index(ranking, struct hc_ranked, outlook->first_row);
    struct scales scales = {full_scale(canvas, rows, count, 1),
                            full_scale(canvas, rows, count, history_width(canvas))};
    struct hc_table *table = hc_table_new(columns, COLUMNS);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < count; i++)
        add_function(canvas, table, &rows[i], scales);
    hc_table_finish(table, outlook->terminal, lines);
    if (outlook->height)
        lines->str[start_of_line(lines, 1 + outlook->cursor - outlook->first_row)] = HC_CURSOR_MARK;
    if (outlook->order == HC_BY_HEAT)
        insert_watermark(canvas, lines, rows, count);
    g_string_append(out, lines->str);
}

/* Ends a line of a panel, of which `used` columns are taken. */
static void append_name(const struct canvas *canvas, GString *out, enum hc_style style, int used,
                        const char *name)
{
    g_autofree char *text = fitted(canvas, name, canvas->width - used);

    hc_terminal_append(canvas->outlook->terminal, out, style, text);
    g_string_append_c(out, '\n');
}

static void append_callers(const struct canvas *canvas, GString *out,
                           const struct hc_ranked *callee, guint room)
{
    g_autoptr(GArray) callers = hc_rank_callers(canvas->watch, callee->track);
    g_autofree char *title = g_strconcat("callers of ", callee->object->name, NULL);
    guint64 total_ns = 0;

    append_rule(canvas, out, HC_PLAIN, title);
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

static void append_triggers(const struct canvas *canvas, GString *out, guint room)
{
    const GArray *triggers = canvas->watch->profile->triggers;
    g_autofree char *title = g_strdup_printf("triggers: %" PRIu64, canvas->watch->triggers);

    append_rule(canvas, out, HC_PLAIN, title);
    for (guint ago = 1; ago <= MIN(triggers->len, room); ago++) {
        const struct hc_trigger *trigger =
            &g_array_index(triggers, struct hc_trigger, triggers->len - ago);
        g_autoptr(GString) figures = g_string_new(NULL);

        g_string_printf(figures, "  %7.2f s  ", hc_seconds(trigger->time_ns));
        if (!isnan(trigger->share))
            g_string_append_printf(figures, "at %5.1f%%  ", 100 * CLAMP(trigger->share, 0, 1));
        if (trigger->process && canvas->watch->profile->processes->len > 1)
            g_string_append_printf(figures, "pid %u  ", trigger->process->pid);
        g_string_append(out, figures->str);
        append_name(canvas, out, style_of_trigger(canvas, trigger->time_ns), (int)figures->len,
                    trigger->object->name);
    }
}

static void append_panels(const struct canvas *canvas, GString *out, const GArray *ranking)
{
    const struct hc_outlook *outlook = canvas->outlook;
    guint room = outlook->height ? MAX(outlook->height / 6, 1) : STREAM_PANEL_ROWS;

    if (outlook->shows_callers && ranking->len > 0)
        append_callers(canvas, out, &g_array_index(ranking, struct hc_ranked, outlook->cursor),
                       room + 1);
    if (!outlook->height || outlook->height >= LEAST_HEIGHT_FOR_PANELS)
        append_triggers(canvas, out, room);
}

GString *hc_frame_draw(struct hc_watch *watch, const GArray *ranking, struct hc_outlook *outlook)
{
    const struct canvas canvas = {
        .watch = watch,
        .outlook = outlook,
        .summary = hc_summary_of(watch->profile),
        .glyphs = g_get_charset(NULL) ? &unicode : &ascii,
        .width = outlook->terminal.width ? outlook->terminal.width : STREAM_WIDTH,
        .watermark = hc_watch_setting(watch, HC_WATERMARK),
    };
    g_autoptr(GString) panels = g_string_new(NULL);
    GString *out = g_string_new(NULL);

    append_headline(&canvas, out);
    append_settings(&canvas, out);
    append_notices(&canvas, out);
    if (outlook->height >= LEAST_HEIGHT_FOR_PANELS)
        g_string_append_c(out, '\n');
    append_panels(&canvas, panels, ranking);

    int above_panels = outlook->height - count_lines(panels);
    int room = above_panels - count_lines(out) - 1 - (outlook->order == HC_BY_HEAT);
    append_functions(&canvas, out, ranking, outlook->height ? (guint)MAX(room, 1) : outlook->rows);
    for (int line = count_lines(out); line < above_panels; line++)
        g_string_append_c(out, '\n');
    return g_string_append(out, panels->str);
}
