/*
 * backlog.h - holds what is to be charged until someone looks.
 *
 * Charging costs more than reading, and most of a long log has decayed to nothing before the
 * history that a frame shows begins. That part is never charged.
 */
#pragma once

#include "views/top/tracks.h"

struct hc_backlog {
    struct hc_tracks *tracks;
    GQueue older; /* from before the history */
    GQueue recent;
    gsize bytes;
    double halvings; /* of all that was ever added */
};

void hc_backlog_init(struct hc_backlog *backlog, struct hc_tracks *tracks);
void hc_backlog_clear(struct hc_backlog *backlog);

/* Both take over the array. Times must not fall. */
void hc_backlog_add_rows(struct hc_backlog *backlog, guint64 time_ns, struct hc_flushed_rows rows);
void hc_backlog_add_snapshot(struct hc_backlog *backlog, guint64 time_ns,
                             struct hc_charge_snapshot snapshot);

/* Brings the tracks up to `time_ns`. */
void hc_backlog_charge(struct hc_backlog *backlog, guint64 time_ns);
