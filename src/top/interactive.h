/* interactive.h - top on a screen: takes turns between the log, the keys and drawing. */
#pragma once

#include "top/frame.h"

/* The way to a watched process's own settings. */
struct hc_steering {
    bool (*set)(void *context, enum hc_setting_id id, double value, GError **error);
    void (*refresh)(void *context, struct hc_watch *watch); /* its overrides and `is_paused` */
    void *context;
};

/* Runs on an open screen until the user quits or the log fails. `steering` may be NULL. */
bool hc_interact(struct hc_watch *watch, struct hc_outlook *outlook,
                 const struct hc_steering *steering, int keyboard, GError **error);
