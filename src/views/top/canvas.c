#include "views/top/canvas.h"

#include "views/display/function_name.h"
#include "views/display/text.h"

enum {
    STREAM_WIDTH = 100,    /* what rules span, where there is no limit */
    FRESH_NS = 2000000000, /* a trigger stands out for so long */
};

static const struct hc_glyphs unicode = {
    "─",
    "▲",
    {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"},
    {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"},
};

static const struct hc_glyphs ascii = {
    "-",
    "^",
    {" ", "_", ".", ":", "-", "=", "+", "*", "#"},
    {" ", " ", " ", " ", "#", "#", "#", "#", "#"},
};

struct hc_canvas hc_canvas_of(const struct hc_watch *watch, struct hc_outlook *outlook)
{
    return (struct hc_canvas){
        .watch = watch,
        .outlook = outlook,
        .summary = hc_summary_of(watch->profile),
        .glyphs = g_get_charset(NULL) ? &unicode : &ascii,
        .width = outlook->terminal.width ? outlook->terminal.width : STREAM_WIDTH,
        .watermark = hc_watch_setting(watch, HC_WATERMARK),
        .cost_ms = hc_watch_setting(watch, HC_COST),
    };
}

char *hc_canvas_fit(const struct hc_canvas *canvas, const char *bytes, int width)
{
    g_autofree char *text = hc_text_harmless(bytes);

    return canvas->outlook->terminal.width ? hc_function_name_shorten(text, width)
                                           : g_steal_pointer(&text);
}

void hc_canvas_append_rule(const struct hc_canvas *canvas, GString *out, enum hc_style style,
                           const char *title)
{
    const char *rule = canvas->glyphs->rule;
    g_autofree char *text = hc_canvas_fit(canvas, title, canvas->width - 6);
    g_autoptr(GString) line = g_string_new(NULL);

    g_string_printf(line, "%s%s %s ", rule, rule, text);
    for (int column = hc_text_width(line->str); column < canvas->width; column++)
        g_string_append(line, rule);
    hc_terminal_append(canvas->outlook->terminal, out, style, line->str);
    g_string_append_c(out, '\n');
}

enum hc_style hc_canvas_style_of_trigger(const struct hc_canvas *canvas, guint64 time_ns)
{
    return time_ns + FRESH_NS > canvas->watch->time_ns ? HC_HOT : HC_PLAIN;
}
