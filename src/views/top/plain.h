/* plain.h - top on a stream: frames that come by the time of the run. */
#pragma once

#include "views/top/canvas.h"

struct hc_plain_frames {
    guint64 most;
    guint64 interval_ns;
    bool thins_replays; /* a log that is read faster than it was written gets fewer frames */
    void (*print)(const char *frame);
};

/* Runs until the log ends or fails, or the most frames are printed. `steering` may be NULL. */
bool hc_print_frames(struct hc_watch *watch, struct hc_outlook *outlook,
                     const struct hc_steering *steering, struct hc_plain_frames frames,
                     GError **error);
