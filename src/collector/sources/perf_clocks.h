/*
 * perf_clocks.h - the events that sample other threads, each with a copy of its stack.
 *
 * New threads and children inherit them. The kernel lets such an event write to a ring only if it
 * keeps to one processor, so a thread that was there before us takes a descriptor for each.
 */
#pragma once

#include "collector/sources/perf_rings.h"

#include <glib.h>
#include <sys/types.h>

struct hc_perf_clocks {
    const struct hc_perf_rings *rings;
    struct perf_event_attr attributes; /* `exclude_kernel` says whether system time is missed */
    GArray *events;                    /* of struct pollfd */
    uint64_t lost_by_closed;
};

void hc_perf_clocks_init(struct hc_perf_clocks *clocks, const struct hc_perf_rings *rings,
                         uint64_t period_ns);
void hc_perf_clocks_clear(struct hc_perf_clocks *clocks);

/* Returns 0 or an errno value. */
int hc_perf_clocks_start(struct hc_perf_clocks *clocks, pid_t tid);

/* Closes those whose thread has ended, with all its heirs. It may swallow a ring's wake-up. */
void hc_perf_clocks_close_ended(struct hc_perf_clocks *clocks);

/* How many records have found their ring full. Before Linux 6.0, always 0. */
uint64_t hc_perf_clocks_lost(const struct hc_perf_clocks *clocks);

/* Whether a thread could be sampled: 0 or an errno value. 0 stands for the caller. */
int hc_perf_probe(pid_t tid);

/* Why perf events failed with this errno value, and what would allow them. The caller frees it. */
char *hc_perf_refusal_text(int error);
