/*
 * collector.h - serves one process tree: profiles it, writes its log, and prints its report.
 *
 * The report is printed when the first process ends. If nothing else lives on, the log is complete
 * and unlocked by the time that anyone is told so; otherwise it goes on until the last process
 * ends.
 */
#pragma once

#include "collector/sinks/log_files.h"
#include "common/channel_handle.h"

/*
 * `hotcharge run` is the parent of both the collector and the first process. Over a socket it sends
 * the first process's struct rusage, and gets one of these bytes once the report is out.
 */
enum hc_farewell { HC_COLLECTOR_ENDS = 'e', HC_COLLECTOR_GOES_ON = 'g' };

struct hc_supervisor {
    pid_t pid;
    int socket;
    const char *command;
    const char *not_preloaded; /* why the command cannot be profiled, or NULL */
    const double *settings;
};

struct hc_collection {
    struct hc_channel_handle channel;
    pid_t first_pid;
    uint64_t start_ns;
    struct hc_log_files *logs;              /* or NULL */
    struct hc_output *report;               /* NULL for stderr */
    const struct hc_supervisor *supervisor; /* NULL under a bare preload */
};

/*
 * Takes over the process, whose signals are all blocked, until the run is over or SIGTERM comes.
 * Closes the outputs and the channel, and returns an exit status.
 */
int hc_collect(struct hc_collection *collection);

/* Names the caller as the collector, and lets whoever waits for one go on. */
void hc_announce_collector(struct hc_channel *channel, enum hc_collector_state state);
