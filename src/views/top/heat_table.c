#include "views/top/heat_table.h"

#include "views/shared/cells.h"

#include <math.h>
#include <string.h>

enum { BAR_WIDTH = 10 };

enum { HEAT, BAR, HISTORY, SELF, TOTAL, NATIVE, FIRED, WAITS, FUNCTION, MODULE, COLUMNS };

static const struct hc_column columns[COLUMNS] = {
    [HEAT] = {.title = "heat  "},
    [BAR] = {"", .drop_order = 1},
    [HISTORY] = {"history", .drop_order = 5},
    [SELF] = {"self", .drop_order = 6},
    [TOTAL] = {"total", .drop_order = 4},
    [NATIVE] = {"native", .drop_order = 4},
    [FIRED] = {"fired", .drop_order = 3},
    [WAITS] = HC_WAITS_COLUMN,
    [FUNCTION] = HC_FUNCTION_COLUMN,
    [MODULE] = {"module", hc_text_shorten, .weight = 1, .least_width = 12, .drop_order = 2},
};

struct scales {
    double bar;
    double history;
};

static gsize start_of_line(const GString *text, guint line)
{
    const char *at = text->str;

    while (line-- > 0)
        at = strchr(at, '\n') + 1;
    return at - text->str;
}

static enum hc_style style_of(const struct hc_canvas *canvas, double heat)
{
    if (heat > canvas->watermark)
        return HC_HOT;
    return heat > canvas->watermark / 3 ? HC_WARM : HC_PLAIN;
}

static int history_width(const struct hc_canvas *canvas)
{
    return canvas->outlook->terminal.width ? CLAMP((canvas->width - 76) / 2, 12, HC_HISTORY_STEPS)
                                           : 20;
}

/* The heat that fills a graph of the last `steps`: one for all the rows, which seldom changes. */
static double full_scale(const struct hc_canvas *canvas, const struct hc_ranked *rows, guint count,
                         int steps)
{
    double scale = 1.0 / 16;

    for (guint i = 0; i < count; i++)
        for (int ago = 0; ago < steps; ago++)
            while (scale < 1 && hc_tracks_past(&canvas->watch->tracks, rows[i].track, ago) > scale)
                scale *= 2;
    return scale;
}

static void set_graphs(const struct hc_canvas *canvas, struct hc_table *table,
                       const struct hc_ranked *row, struct scales scales)
{
    g_autoptr(GString) bar = g_string_new(NULL);
    g_autoptr(GString) history = g_string_new(NULL);
    enum hc_style style = style_of(canvas, row->heat);
    int eighths = (int)lround(row->heat / scales.bar * BAR_WIDTH * HC_GLYPH_LEVELS);

    for (int cell = 0; cell < BAR_WIDTH; cell++, eighths -= HC_GLYPH_LEVELS)
        g_string_append(bar, canvas->glyphs->widths[CLAMP(eighths, 0, HC_GLYPH_LEVELS)]);
    for (int ago = history_width(canvas); ago-- > 0;) {
        double heat = hc_tracks_past(&canvas->watch->tracks, row->track, ago);
        int level = heat > HC_LEAST_TOP_SHARE
                        ? (int)ceil(MIN(heat / scales.history, 1) * HC_GLYPH_LEVELS)
                        : 0;

        g_string_append(history, canvas->glyphs->heights[level]);
    }
    hc_table_set(table, BAR, style, "%s", bar->str);
    hc_table_set(table, HISTORY, style == HC_PLAIN ? HC_FAINT : style, "%s", history->str);
}

static double percent_of_run(const struct hc_canvas *canvas, guint64 cpu_ns)
{
    const struct hc_watch *watch = canvas->watch;

    if (watch->is_over && watch->lens.time == HC_TIME_CPU)
        return 100 * hc_summary_fraction(&canvas->summary, hc_seconds(cpu_ns));
    return 100 * (double)cpu_ns /
           (double)MAX(hc_time_ns(&watch->profile->sum, watch->lens.time), 1);
}

static const char *module_of(const struct hc_object *object)
{
    if (object->origin)
        return "[compiled]";
    return object->module ? object->module->name : object->file;
}

/* Only CPU time fires a trigger. */
static bool has_watermark(const struct hc_canvas *canvas)
{
    return canvas->cost_ms == 0 && canvas->watch->lens.time == HC_TIME_CPU;
}

static void add_function(const struct hc_canvas *canvas, struct hc_table *table,
                         const struct hc_ranked *row, struct scales scales)
{
    guint64 fired_ns = row->track->last_trigger_ns;
    bool is_above = has_watermark(canvas) && row->heat > canvas->watermark;

    hc_table_add_row(table);
    hc_table_set(table, HEAT, style_of(canvas, row->heat), "%5.1f%% %s", 100 * row->heat,
                 is_above ? canvas->glyphs->above : " ");
    set_graphs(canvas, table, row, scales);
    hc_table_set(table, SELF, HC_PLAIN, "%5.1f%%", percent_of_run(canvas, row->self_ns));
    hc_table_set(table, TOTAL, HC_PLAIN, "%5.1f%%", percent_of_run(canvas, row->total_ns));
    if (row->object->is_script)
        hc_table_set(table, NATIVE, HC_PLAIN, "%5.1f%%", percent_of_run(canvas, row->native_ns));
    if (row->track->has_fired)
        hc_table_set(table, FIRED, hc_canvas_style_of_trigger(canvas, fired_ns), "%.2f s",
                     hc_seconds(fired_ns));
    else
        hc_table_set(table, FIRED, HC_PLAIN, "%6s", ""); /* keeps the column in place */
    hc_cell_waits(table, WAITS,
                  &(struct hc_tally){.total.cpu_ns = row->total_ns, .waited = row->waited});
    hc_table_set(table, FUNCTION, is_above ? HC_BOLD : HC_PLAIN, "%s", row->object->name);
    if (row->object->is_script)
        hc_cell_module(table, MODULE, row->object);
    else
        hc_table_set(table, MODULE, HC_FAINT, "%s", module_of(row->object));
}

static void insert_watermark(const struct hc_canvas *canvas, GString *lines,
                             const struct hc_ranked *rows, guint count)
{
    g_autofree char *title = g_strdup_printf("watermark %.4g%%", 100 * canvas->watermark);
    g_autoptr(GString) rule = g_string_new(NULL);
    guint above = 0;

    while (above < count && rows[above].heat > canvas->watermark)
        above++;
    hc_canvas_append_rule(canvas, rule, HC_WARM, title);
    g_string_insert(lines, (gssize)start_of_line(lines, 1 + above), rule->str);
}

void hc_append_heat_table(const struct hc_canvas *canvas, GString *out, const GArray *ranking,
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
    if (outlook->order == HC_BY_HEAT && has_watermark(canvas))
        insert_watermark(canvas, lines, rows, count);
    g_string_append(out, lines->str);
}
