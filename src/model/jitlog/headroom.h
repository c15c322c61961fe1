/* headroom.h - finds that memory is short while a log can still be refused with a message. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define HC_NO_HEADROOM "more memory than this process may have; see ulimit -v"

struct hc_headroom {
    guint64 next_probe; /* the size at which it is due; 0 at first */
};

/* Whether a model that has grown to `bytes` may go on growing. */
bool hc_headroom_allows(struct hc_headroom *headroom, guint64 bytes);
