/*
 * perf_rings.h - the kernel's buffers, one for each processor, read as one stream in order of time.
 *
 * All followed threads share them, so the memory that is locked does not grow with their number.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* It follows the header of a sample, and ends any other record. */
#define HC_PERF_ORIGIN_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID)
struct hc_perf_origin {
    int32_t pid;
    int32_t tid;
    uint64_t time_ns;
    uint64_t event; /* the id of the one that we opened, even if this thread has inherited it */
};

struct hc_perf_ring {
    int processor;
    int descriptor; /* readable after each record */
    struct perf_event_mmap_page *page;
};

struct hc_perf_rings {
    struct hc_perf_ring *each;
    int count;
    size_t size;     /* of each one's data */
    void *unwrapped; /* room for a record that goes round the end */

    /* Set by a read that finds one nearly full, and cleared by whoever counts the losses. */
    bool may_have_overflowed;
};

/* `record` lasts until it returns. */
typedef void hc_perf_visitor(const struct perf_event_header *record, struct hc_perf_origin origin,
                             int ring, void *context);

/* What every event that writes to a ring must have. */
struct perf_event_attr hc_perf_attributes(uint64_t software_event);

/* Returns a descriptor, or -1 with errno set. */
int hc_perf_open(struct perf_event_attr *attributes, int tid, int processor);

/* Makes them as large as the limit on locked memory allows. Sets errno on failure. */
bool hc_perf_rings_open(struct hc_perf_rings *rings);
void hc_perf_rings_close(struct hc_perf_rings *rings);

/* Visits at least the records that were there. Returns whether it has left any. */
bool hc_perf_rings_read(struct hc_perf_rings *rings, hc_perf_visitor *visit, void *context);
