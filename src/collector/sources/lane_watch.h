/* lane_watch.h - frees the ring's lanes from writers that were killed in mid-record. */
#pragma once

#include "base/ring.h"

/* Begins all zero. */
struct hc_lane_watch {
    uint64_t writers[HC_RING_LANES]; /* as they were at the last look */
    uint64_t heads[HC_RING_LANES];
    uint64_t next_look_ns;
};

/* Call it often, but not while the ring is being read. */
void hc_free_abandoned_lanes(struct hc_lane_watch *watch, struct hc_ring *ring);

/* Whether the last look found any lane in a writer's hands. */
bool hc_lane_is_held(const struct hc_lane_watch *watch);
