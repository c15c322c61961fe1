#include "collector/sources/lane_watch.h"

#include "collector/system/clock.h"
#include "collector/system/procfs.h"

/* A writer that is only stopped is looked up again and again, so looks are kept far apart. */
enum { LEAST_REST_MS = 10, REST_OVER_WORK = 20 };

/* Returns the writer that has held the lane since the last look, or 0. */
static uint64_t stuck_writer(struct hc_lane_watch *watch, const struct hc_ring *ring, int lane)
{
    uint64_t writer = atomic_load(&ring->lanes[lane].writer);
    uint64_t head = atomic_load(&ring->lanes[lane].head);
    bool is_stuck = writer == watch->writers[lane] && head == watch->heads[lane];

    watch->writers[lane] = writer;
    watch->heads[lane] = head;
    return is_stuck ? writer : 0;
}

void hc_free_abandoned_lanes(struct hc_lane_watch *watch, struct hc_ring *ring)
{
    if (hc_monotonic_ns() < watch->next_look_ns)
        return;

    uint64_t cpu_before_ns = hc_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    g_autoptr(GHashTable) foreign = NULL;
    for (int lane = 0; lane < HC_RING_LANES; lane++) {
        uint64_t writer = stuck_writer(watch, ring, lane);
        bool is_foreign = hc_key_namespace(writer) != 0;

        if (!writer)
            continue;
        if (is_foreign && !foreign)
            foreign = hc_list_foreign_processes(&(unsigned){0});
        if (is_foreign ? hc_foreign_process_is_dead(foreign, writer)
                       : hc_process_is_dead((pid_t)writer))
            hc_ring_free_lanes(ring, writer);
    }

    uint64_t work_ns = hc_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
    watch->next_look_ns =
        hc_monotonic_ns() + MAX(LEAST_REST_MS * HC_NS_A_MS, REST_OVER_WORK * work_ns);
}

bool hc_lane_is_held(const struct hc_lane_watch *watch)
{
    for (int lane = 0; lane < HC_RING_LANES; lane++)
        if (watch->writers[lane])
            return true;
    return false;
}
