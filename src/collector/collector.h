/*
 * collector.h - serves one process tree: profiles it, writes its log, and prints its report.
 *
 * The report is printed when the first process ends. If nothing else lives on, the log is complete
 * and unlocked by the time that anyone is told so; otherwise it goes on until the last process
 * ends. The end of the duration cuts all that short, and the processes run on without us.
 */
#pragma once

#include "collector/duration.h"
#include "collector/sinks/log_files.h"
#include "collector/supervisor.h"
#include "common/channel_handle.h"

struct hc_collection {
    struct hc_channel_handle channel;
    pid_t first_pid;
    uint64_t start_ns;
    struct hc_duration duration;
    struct hc_log_files *logs;              /* or NULL */
    struct hc_output *report;               /* NULL for stderr */
    const struct hc_supervisor *supervisor; /* NULL under a bare preload */
};

/* Applies `paused` and `duration`. It must come before any process samples. */
void hc_collection_schedule(struct hc_collection *job, const double settings[HC_NUMERIC_SETTINGS]);

/*
 * Takes over the process, whose signals are all blocked, until the run is over or SIGTERM comes.
 * Closes the outputs and the channel, and returns an exit status.
 */
int hc_collect(struct hc_collection *job);

/* Names the caller as the collector, and lets whoever waits for one go on. */
void hc_announce_collector(struct hc_channel *channel, enum hc_collector_state state);
