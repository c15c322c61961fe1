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
    if (hc_schedstat_equal(&last.counts, &look.counts)) {
        /* One that is not asleep is in the queue for a CPU, which is counted as it leaves. */
        shares.after_ns = look.is_asleep ? take(split, INT64_MAX) : 0;
        return shares;
    }

    bool has_slept_again = look.is_asleep || look.counts.turns - last.counts.turns > 1;
    if (last.is_asleep)
        shares.before_ns = take(split, has_slept_again ? MIN(slept_ns / 2, reach) : slept_ns);
    if (look.is_asleep)
        shares.after_ns = take(split, reach);
    shares.nowhere_ns = take(split, split->unplaced_ns - (look.is_asleep ? 0 : reach));
    return shares;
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
