/* watched_process.h - a viewer's ways to a running process: its collector's log, its settings. */
#pragma once

#include "views/top/watch.h"

#include <sys/types.h>

struct hc_watched_process {
    pid_t pid;
    pid_t steered;  /* the same, or the collector that we have attached to it */
    uint64_t token; /* of its run, as the pid may be used again */
};

/*
 * Needs only the `pid`, which for `hotcharge run` it changes to that of the command. If that has no
 * collector, it attaches one, which lasts as long as the calling thread.
 */
struct hc_tail *hc_watched_process_connect(struct hc_watched_process *process, GError **error);

struct hc_steering hc_watched_process_steering(struct hc_watched_process *process);
