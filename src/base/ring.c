#include "base/ring.h"

#include "base/prefetch.h"

#include <string.h>

/* Precedes each record. None wraps: a size of SKIP sends the reader to the lane's start. */
struct envelope {
    uint64_t number;
    uint64_t size;
};

static const uint64_t SKIP = UINT64_MAX;

/* The reader's name for itself, when it holds a lane. */
static const uint64_t REWINDER = UINT64_MAX;

static uint64_t stride_of(uint64_t size)
{
    const uint64_t unit = sizeof(struct envelope);

    return unit + (size + unit - 1) / unit * unit;
}

static uint64_t room_before_wrap(uint64_t position)
{
    return HC_LANE_BYTES - position % HC_LANE_BYTES;
}

/* The mask keeps even a scribbled position inside the lane, with room for an envelope. */
static struct envelope *envelope_at(struct hc_ring *ring, int lane, uint64_t position)
{
    return (struct envelope *)&ring
        ->bytes[lane][position & (HC_LANE_BYTES - sizeof(struct envelope))];
}

static bool make_room(struct hc_ring *ring, size_t size, size_t spare, struct hc_ring_write *write)
{
    struct hc_lane *lane = &ring->lanes[write->lane];
    uint64_t head = atomic_load_explicit(&lane->head, memory_order_relaxed);
    uint64_t tail = atomic_load_explicit(&lane->tail, memory_order_acquire);
    uint64_t stride = stride_of(size);
    uint64_t skipped = stride > room_before_wrap(head) ? room_before_wrap(head) : 0;

    if (head + skipped + stride + spare - tail > HC_LANE_BYTES)
        return false;
    if (skipped)
        envelope_at(ring, write->lane, head)->size = SKIP;

    struct envelope *envelope = envelope_at(ring, write->lane, head + skipped);
    envelope->size = size;
    write->record = envelope + 1;
    write->next_head = head + skipped + stride;
    return true;
}

static bool take_lane(struct hc_lane *lane, uint64_t writer)
{
    uint64_t nobody = 0;

    return atomic_compare_exchange_strong_explicit(&lane->writer, &nobody, writer,
                                                   memory_order_acquire, memory_order_relaxed);
}

static void leave_lane(struct hc_lane *lane)
{
    atomic_store_explicit(&lane->writer, 0, memory_order_release);
}

HC_HOT bool hc_ring_begin(struct hc_ring *ring, uint64_t writer, size_t size, size_t spare,
                          struct hc_ring_write *write)
{
    if (size > HC_LARGEST_RECORD)
        return false;
    for (write->lane = 0; write->lane < HC_RING_LANES; write->lane++) {
        if (!take_lane(&ring->lanes[write->lane], writer))
            continue;
        if (make_room(ring, size, spare, write))
            return true;
        leave_lane(&ring->lanes[write->lane]);
    }
    return false;
}

HC_HOT bool hc_ring_commit(struct hc_ring *ring, const struct hc_ring_write *write)
{
    struct hc_lane *lane = &ring->lanes[write->lane];
    struct envelope *envelope = (struct envelope *)write->record - 1;
    uint64_t old_head = atomic_load_explicit(&lane->head, memory_order_relaxed);
    uint64_t half_full =
        atomic_load_explicit(&lane->tail, memory_order_relaxed) + HC_LANE_BYTES / 2;

    /* A reader that acquires a count also sees the head of each record that led to one counted. */
    envelope->number = atomic_fetch_add_explicit(&ring->committed, 1, memory_order_acq_rel);
    atomic_store_explicit(&lane->head, write->next_head, memory_order_release);
    leave_lane(lane);
    return old_head < half_full && write->next_head >= half_full;
}

void hc_ring_free_lanes(struct hc_ring *ring, uint64_t writer)
{
    for (int lane = 0; lane < HC_RING_LANES; lane++) {
        uint64_t expected = writer;

        atomic_compare_exchange_strong(&ring->lanes[lane].writer, &expected, 0);
    }
}

/* Finds a lane's oldest record, if it was numbered before `cutoff`. */
static bool peek(struct hc_ring *ring, struct hc_ring_reader *reader, int lane, uint64_t head,
                 uint64_t cutoff, struct envelope *envelope)
{
    uint64_t *tail = &reader->tails[lane];

    while (*tail != head) {
        uint64_t unread = head - *tail;

        *envelope = *(volatile struct envelope *)envelope_at(ring, lane, *tail);
        bool skips = envelope->size == SKIP;
        uint64_t stride = skips ? room_before_wrap(*tail) : stride_of(envelope->size);
        if (unread > HC_LANE_BYTES || stride > unread || stride > room_before_wrap(*tail))
            break;
        if (skips) {
            *tail += stride;
            continue;
        }
        if (envelope->size > HC_LARGEST_RECORD || envelope->number >= atomic_load(&ring->committed))
            break;
        return envelope->number < cutoff;
    }
    if (*tail != head) {
        reader->damaged_lanes++;
        *tail = head;
    }
    return false;
}

/* An empty lane starts over, so that writers keep to a few pages that are already theirs. */
static void give_room_back(struct hc_lane *lane, uint64_t *tail)
{
    bool rewinds = *tail % HC_LANE_BYTES != 0 && take_lane(lane, REWINDER);

    if (rewinds && atomic_load_explicit(&lane->head, memory_order_relaxed) == *tail) {
        *tail += room_before_wrap(*tail);
        atomic_store_explicit(&lane->head, *tail, memory_order_relaxed);
    }
    atomic_store_explicit(&lane->tail, *tail, memory_order_release);
    if (rewinds)
        leave_lane(lane);
}

size_t hc_ring_read(struct hc_ring *ring, struct hc_ring_reader *reader, hc_ring_visitor *visit,
                    void *context)
{
    uint64_t cutoff = atomic_load_explicit(&ring->committed, memory_order_acquire);
    uint64_t heads[HC_RING_LANES];
    struct envelope next[HC_RING_LANES];
    bool ready[HC_RING_LANES];
    size_t visited = 0;

    for (int lane = 0; lane < HC_RING_LANES; lane++) {
        heads[lane] = atomic_load_explicit(&ring->lanes[lane].head, memory_order_acquire);
        ready[lane] = peek(ring, reader, lane, heads[lane], cutoff, &next[lane]);
    }
    for (;; visited++) {
        int oldest = -1;

        for (int lane = 0; lane < HC_RING_LANES; lane++)
            if (ready[lane] && (oldest < 0 || next[lane].number < next[oldest].number))
                oldest = lane;
        if (oldest < 0)
            break;

        size_t size = next[oldest].size;
        memcpy(reader->copy, envelope_at(ring, oldest, reader->tails[oldest]) + 1, size);
        reader->tails[oldest] += stride_of(size);
        visit(reader->copy, size, context);
        ready[oldest] = peek(ring, reader, oldest, heads[oldest], cutoff, &next[oldest]);
    }
    for (int lane = 0; lane < HC_RING_LANES; lane++)
        give_room_back(&ring->lanes[lane], &reader->tails[lane]);
    return visited;
}
