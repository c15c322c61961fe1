#include "collector/collection.h"

#include "base/futex.h"

#include <unistd.h>

void hc_announce_collector(struct hc_channel *channel, enum hc_collector_state state)
{
    atomic_store(&channel->collector_pid, getpid());
    atomic_store(&channel->collector_state, state);
    hc_futex_wake_all(&channel->collector_state);
}

void hc_collection_schedule(struct hc_collection *job, const double settings[HC_NUMERIC_SETTINGS])
{
    job->duration = hc_duration_of(settings);
    if (settings[HC_PAUSED] != 0)
        hc_order_post(&job->channel.shared->control, NULL, HC_PAUSED, 1);
}

void hc_collection_release_waiters(const struct hc_collection *job, enum hc_farewell farewell)
{
    hc_announce_collector(job->channel.shared, HC_COLLECTOR_REPORTED);
    if (job->supervisor)
        hc_supervisor_say_farewell(job->supervisor, farewell);
}
