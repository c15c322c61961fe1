/* interactive.h - top on a screen: takes turns between the log, the keys and drawing. */
#pragma once

#include "views/top/canvas.h"

/* Runs on an open screen until the user quits or the log fails. `steering` may be NULL. */
bool hc_interact(struct hc_watch *watch, struct hc_outlook *outlook,
                 const struct hc_steering *steering, int keyboard, GError **error);
