#include "collector/waits/time_split.h"

#include <glib.h>

/* A running thread's counts are up to a kernel tick behind, so less than this is not sleep. */
enum { LONGEST_TICK_NS = 10 * 1000 * 1000 };

static uint64_t take(struct hc_time_split *split, int64_t most_ns)
{
    int64_t ns = MAX(MIN(split->unplaced_ns, most_ns), 0);

    split->unplaced_ns -= ns;
    return ns;
}

struct hc_shares hc_time_split_advance(struct hc_time_split *split, struct hc_look look,
                                       uint64_t reach_ns)
{
    const struct hc_look last = split->last;
    const int64_t reach = (int64_t)reach_ns;
    uint64_t run_ns = look.counts.run_ns - MIN(last.counts.run_ns, look.counts.run_ns);
    struct hc_shares shares = {.queued_ns = look.counts.queued_ns -
                                            MIN(last.counts.queued_ns, look.counts.queued_ns)};
    int64_t slept_ns = (int64_t)(look.time_ns - last.time_ns - run_ns - shares.queued_ns);

    split->last = look;
    split->unplaced_ns += slept_ns;
    split->unmet_ns = last.is_asleep || look.is_asleep ? 0 : split->unmet_ns + slept_ns;
    if (hc_schedstat_equal(&last.counts, &look.counts)) {
        /* One that is not asleep is in the queue for a CPU, which is counted as it leaves. */
        shares.after_ns = look.is_asleep ? take(split, INT64_MAX) : 0;
        return shares;
    }

    /*
     * The first of several sleeps gets only its part. Half would favour a thread's usual place,
     * after which the gaps are longest.
     */
    int64_t turns = CLAMP((int64_t)(look.counts.turns - last.counts.turns), 1, INT32_MAX);
    int64_t sleeps = look.is_asleep ? turns + 1 : MIN(turns, 2);
    if (last.is_asleep)
        shares.before_ns = take(split, sleeps > 1 ? MIN(slept_ns / sleeps, reach) : slept_ns);
    if (look.is_asleep)
        shares.after_ns = take(split, reach);
    shares.nowhere_ns = take(split, split->unplaced_ns - (look.is_asleep ? 0 : reach));
    return shares;
}

bool hc_time_split_missed_sleep(struct hc_time_split *split)
{
    if (split->unmet_ns <= LONGEST_TICK_NS)
        return false;
    split->unmet_ns = 0;
    return true;
}

struct hc_shares hc_time_split_close(struct hc_time_split *split, uint64_t tail_ns,
                                     uint64_t reach_ns)
{
    struct hc_shares shares = {0};

    split->unplaced_ns += (int64_t)tail_ns;
    if (split->last.is_asleep)
        shares.before_ns = take(split, (int64_t)reach_ns);
    if (split->unplaced_ns > LONGEST_TICK_NS)
        shares.nowhere_ns = take(split, INT64_MAX);
    return shares;
}
