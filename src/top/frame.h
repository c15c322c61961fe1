/* frame.h - one picture of a watched run, as lines of text for a screen or a stream. */
#pragma once

#include "display/terminal.h"
#include "top/ranking.h"

/* What the user has chosen to see. */
struct hc_outlook {
    struct hc_terminal terminal;
    enum hc_order order;
    GString *filter;
    bool shows_callers; /* of the function under the cursor */
    int height;         /* of a screen, which has a cursor; 0 for a stream */
    guint rows;         /* for a stream */
    guint cursor;       /* places in the ranking */
    guint first_row;
};

/* Returns the frame's text. It moves `first_row` to keep the cursor in view. */
GString *hc_frame_draw(struct hc_watch *watch, const GArray *ranking, struct hc_outlook *outlook);

/* Starts the line under the cursor, and no other. */
#define HC_CURSOR_MARK '>'

/* How much of that line to highlight: it stops short of the graphs, which would turn inside out. */
enum { HC_CURSOR_WIDTH = 11 };
