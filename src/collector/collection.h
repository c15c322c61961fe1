/* collection.h - the job that a collector is given, and what it tells those who wait for it. */
#pragma once

#include "collector/duration.h"
#include "collector/sinks/log_files.h"
#include "collector/supervisor.h"
#include "common/channel_handle.h"
#include "model/profile/lens.h"

struct hc_collection {
    struct hc_channel_handle channel;
    pid_t first_pid;
    uint64_t start_ns;
    struct hc_duration duration;
    struct hc_log_files *logs;              /* or NULL */
    struct hc_output *report;               /* NULL for stderr */
    struct hc_lens lens;                    /* of the report */
    const struct hc_supervisor *supervisor; /* NULL under a bare preload */
    const double *attach_with; /* the settings, if the first process is to be attached to */
};

/* Applies `paused` and `duration`. It must come before any process samples. */
void hc_collection_schedule(struct hc_collection *job, const double settings[HC_NUMERIC_SETTINGS]);

/* Names the caller as the collector, and lets whoever waits for one go on. */
void hc_announce_collector(struct hc_channel *channel, enum hc_collector_state state);

/* The report is out, or never will be. */
void hc_collection_release_waiters(const struct hc_collection *job, enum hc_farewell farewell);
