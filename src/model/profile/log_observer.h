/* log_observer.h - who watches a log as it is loaded. */
#pragma once

#include "model/profile/window.h"

/*
 * Is shown each window, once the profile has it, and may sweep then. A window ends where the log's
 * clock moves on, a snapshot becomes whole, or the bytes of one hc_loader_feed() run out. So one
 * flush can take several, of which only the first has any `wall_ns`.
 */
struct hc_log_observer {
    void (*take_window)(const struct hc_window *window, void *context);
    void (*begin_flush)(guint64 time_ns, void *context); /* the earlier ones are whole; or NULL */
    void *context;
};
