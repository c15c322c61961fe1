/*
 * time_split.h - shares out one thread's time from one look to the next.
 *
 * The kernel counts time on a CPU and time spent waiting for one, and the rest is sleep. A look
 * only says where that goes. Sleep that no look has met waits for the next that does, which is
 * fair, as a look meets each place in proportion to its time.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* As in /proc/PID/task/TID/schedstat. Each may be behind, unless the thread is asleep. */
struct hc_schedstat {
    uint64_t run_ns;
    uint64_t queued_ns;
    uint64_t turns;
};

static inline bool hc_schedstat_equal(const struct hc_schedstat *a, const struct hc_schedstat *b)
{
    return a->run_ns == b->run_ns && a->queued_ns == b->queued_ns && a->turns == b->turns;
}

struct hc_look {
    uint64_t time_ns;
    struct hc_schedstat counts;
    bool is_asleep;
};

struct hc_time_split {
    struct hc_look last;
    int64_t unplaced_ns; /* negative if counts that were behind have made it place too much */
    int64_t unmet_ns;    /* sleep between looks that all found it awake */
};

struct hc_shares {
    uint64_t before_ns;  /* sleep where the last look found it */
    uint64_t after_ns;   /* sleep where this one did */
    uint64_t nowhere_ns; /* sleep too far from any look to be placed */
    uint64_t queued_ns;
};

/* A look stands for at most `reach_ns` of sleep, unless the thread has not moved since the last. */
struct hc_shares hc_time_split_advance(struct hc_time_split *split, struct hc_look look,
                                       uint64_t reach_ns);

/* Whether looks that found it awake have passed over sleep, since this was last true. */
bool hc_time_split_missed_sleep(struct hc_time_split *split);

/* For a thread that is gone, and spent `tail_ns` off a CPU after the last look. */
struct hc_shares hc_time_split_close(struct hc_time_split *split, uint64_t tail_ns,
                                     uint64_t reach_ns);
