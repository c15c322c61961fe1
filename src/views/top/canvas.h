/* canvas.h - what the parts of a frame share. */
#pragma once

#include "views/display/terminal.h"
#include "views/shared/summary.h"
#include "views/top/ranking.h"

/* What the user has chosen to see. */
struct hc_outlook {
    struct hc_terminal terminal;
    enum hc_sort_order order;
    GString *filter;
    bool shows_callers; /* of the function under the cursor */
    int height;         /* of a screen, which has a cursor; 0 for a stream */
    guint rows;         /* for a stream */
    guint cursor;       /* places in the ranking */
    guint first_row;
};

/* Starts the line under the cursor, and no other. */
#define HC_CURSOR_MARK '>'

/* How much of that line to highlight: it stops short of the graphs, which would turn inside out. */
enum { HC_CURSOR_WIDTH = 11 };

enum { HC_GLYPH_LEVELS = 8, HC_LEAST_HEIGHT_FOR_PANELS = 14 };

struct hc_glyphs {
    const char *rule;
    const char *above; /* the watermark */
    const char *heights[HC_GLYPH_LEVELS + 1];
    const char *widths[HC_GLYPH_LEVELS + 1];
};

struct hc_canvas {
    const struct hc_watch *watch;
    struct hc_outlook *outlook;
    struct hc_summary summary;
    const struct hc_glyphs *glyphs;
    int width;
    double watermark;
    double cost_ms; /* above 0, the payback rule fires triggers, and the watermark does not */
};

struct hc_canvas hc_canvas_of(const struct hc_watch *watch, struct hc_outlook *outlook);

/* Any bytes, made harmless, and to fit `width` if there is a limit. */
char *hc_canvas_fit(const struct hc_canvas *canvas, const char *bytes, int width);

void hc_canvas_append_rule(const struct hc_canvas *canvas, GString *out, enum hc_style style,
                           const char *title);

enum hc_style hc_canvas_style_of_trigger(const struct hc_canvas *canvas, guint64 time_ns);
