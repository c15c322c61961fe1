/* browser.h - what top's keys do: the cursor, the filter, and changes of settings. */
#pragma once

#include "views/top/canvas.h"

enum hc_browser_mode { HC_BROWSING, HC_HELPING, HC_FILTERING, HC_TYPING_VALUE };

struct hc_browser {
    struct hc_watch *watch;
    struct hc_outlook *outlook;
    const struct hc_steering *steering; /* or NULL */
    enum hc_browser_mode mode;
    enum hc_setting_id typed_setting;
    GString *typed_value;
    GString *message;
    gint64 message_until_us;
    GArray *ranking;

    /* The function that the cursor stays on, told by what outlasts a sweep or a restart. */
    char *followed_name; /* NULL for the top row */
    enum hc_object_kind followed_kind;
    guint64 followed_start;
    guint32 followed_line;

    bool quits;
};

/* The screen for the mode HC_HELPING. */
extern const char hc_browser_help[];

/* Ranks the functions afresh, and keeps the cursor on the one that it follows. */
void hc_browser_rank(struct hc_browser *browser);

/* The ranking must be newer than the last read of the watch. */
void hc_browser_take_key(struct hc_browser *browser, int key);

/* The last line of the screen, to be freed. It may hold any bytes. */
char *hc_browser_footer(const struct hc_browser *browser);
