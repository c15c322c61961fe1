/*
 * backlog.h - holds what is to be charged until someone looks.
 *
 * Charging costs more than reading, and most of a long log has decayed to nothing before the
 * history that a frame shows begins. That part is never charged.
 */
#pragma once

#include "model/profile/restack.h"
#include "views/top/tracks.h"

struct hc_backlog {
    const struct hc_catalog *catalog;
    struct hc_tracks *tracks;
    struct hc_heat heat;
    GQueue older; /* from before the history */
    GQueue recent;
    gsize bytes;
    double halvings; /* of all that was ever added */
};

void hc_backlog_init(struct hc_backlog *backlog, const struct hc_catalog *catalog,
                     struct hc_tracks *tracks);
void hc_backlog_clear(struct hc_backlog *backlog);

/*
 * Adds a window's samples, and its charges if they have this half-life. Times must not fall.
 * Given a restacker, it charges the frames that that shows, and takes no charges.
 */
void hc_backlog_add(struct hc_backlog *backlog, guint64 time_ns, const struct hc_window *window,
                    double halflife, struct hc_restacker *restacker);

/* Brings the tracks up to `time_ns`. */
void hc_backlog_charge(struct hc_backlog *backlog, guint64 time_ns);

/* Keeps what has yet to be charged. */
void hc_backlog_keep(struct hc_backlog *backlog, struct hc_sweep *sweep);
