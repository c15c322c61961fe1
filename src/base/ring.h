/*
 * ring.h - carries records from any number of writers, in any processes, to one reader.
 *
 * A ring is a few lanes, each a queue with one writer at a time. A writer takes the first lane that
 * is free and has room, so one that is preempted or killed in mid-record holds up no other.
 *
 * Signals:  writing and reading never wait and never allocate.
 * Ordering: the release store of a lane's head pairs with the reader's acquire load, so a visible
 *           record is whole; the tail does the same for reuse. Records are numbered as they are
 *           committed, and one committed before another was begun is always read before it.
 * Full:     hc_ring_begin() fails, and the writer counts its loss. A record that matters less can
 * be made to fail sooner, which keeps room for those that matter more. Trust:    the reader may
 * share the ring with a wild writer, so it checks and copies all it reads.
 */
#pragma once

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HC_RING_LANES = 16,
    HC_LANE_BYTES = 256 * 1024,
    HC_LARGEST_RECORD = 48 * 1024,
};

struct hc_lane {
    alignas(64) _Atomic uint64_t writer; /* 0 when free */
    _Atomic uint64_t head;               /* bytes ever written or skipped */
    alignas(64) _Atomic uint64_t tail;
};

/* All zero is an empty ring. Pages of lanes that are never needed are never touched. */
struct hc_ring {
    _Atomic uint64_t committed;
    struct hc_lane lanes[HC_RING_LANES];
    alignas(64) unsigned char bytes[HC_RING_LANES][HC_LANE_BYTES];
};

/* One record being written. */
struct hc_ring_write {
    void *record; /* aligned to 8 bytes */
    int lane;
    uint64_t next_head;
};

/*
 * Makes room for `size` bytes, in a lane that will still have `spare` bytes free. `writer` is not
 * 0, and names the process to hc_ring_free_lanes().
 */
bool hc_ring_begin(struct hc_ring *ring, uint64_t writer, size_t size, size_t spare,
                   struct hc_ring_write *write);

/* Returns true when this record took its lane past half full: a time to wake the reader. */
bool hc_ring_commit(struct hc_ring *ring, const struct hc_ring_write *write);

/* Frees any lane that `writer`, which is known to be dead, still holds. */
void hc_ring_free_lanes(struct hc_ring *ring, uint64_t writer);

/* `record` is the reader's own copy, and lives until the call returns. */
typedef void hc_ring_visitor(const void *record, size_t size, void *context);

struct hc_ring_reader {
    uint64_t tails[HC_RING_LANES]; /* kept apart from the ring, where no writer can reach them */
    uint64_t damaged_lanes;        /* times that a lane made no sense and was skipped */
    alignas(8) unsigned char copy[HC_LARGEST_RECORD];
};

/* Visits, in order, the records committed before the call. Returns how many. */
size_t hc_ring_read(struct hc_ring *ring, struct hc_ring_reader *reader, hc_ring_visitor *visit,
                    void *context);
