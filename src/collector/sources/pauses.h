/* pauses.h - works out how much of each window's CPU time was spent paused. */
#pragma once

#include "channel/panel.h"
#include "model/profile/window.h"

struct hc_pauses {
    const struct hc_control *control;
    bool tree_was_paused;  /* when the last window closed */
    uint64_t discarded_ns; /* the channel's count, then */
    gint64 unnoted_ns;     /* negative if the kernel has corrected a count that was noted */
};

/* Adds HC_KEY_PAUSED to a window that is about to close, if any of its time was. */
void hc_pauses_note(struct hc_pauses *pauses, struct hc_window *window);
