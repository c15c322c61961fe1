/* sinks.h - hands each closed window to the log, the viewers and the totals. */
#pragma once

#include "collector/sinks/log_files.h"
#include "collector/sinks/viewers.h"
#include "model/profile/heat.h"

struct hc_sinks {
    struct hc_profile *totals; /* for the report, and for viewers who come late; has the catalog */
    struct hc_log_files *logs; /* NULL without a log */
    struct hc_viewers *viewers;
    guint64 size_after_sweep;
};

/* `token` is the channel's. The logs stay the caller's, who may close them after the last window.
 */
void hc_sinks_init(struct hc_sinks *sinks, struct hc_log_files *logs, uint64_t token);
void hc_sinks_clear(struct hc_sinks *sinks);

/* Whether an open window is large, or holds up a sweep that is due. */
bool hc_sinks_want_window(const struct hc_sinks *sinks, const struct hc_window *open);

/* Takes a window, gives it the heat's charges if it needs them, and starts the next in its place.
 */
void hc_sinks_take(struct hc_sinks *sinks, struct hc_window *window, const struct hc_heat *heat,
                   bool with_charges);

bool hc_sinks_want_sweep(const struct hc_sinks *sinks);

/* Takes a sweep in which all that is alive has been kept, and leaves it traced. */
void hc_sinks_sweep(struct hc_sinks *sinks, struct hc_sweep *sweep);
void hc_sinks_finish_sweep(struct hc_sinks *sinks, struct hc_sweep *sweep);
