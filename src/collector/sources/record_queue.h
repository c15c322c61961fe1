/* record_queue.h - holds the records that were made for other processes, until the loop takes them.
 */
#pragma once

#include "collector/sources/drain.h"

#include <glib.h>

/* Begins all zero. */
struct hc_record_queue {
    GQueue entries;
    size_t bytes;
    bool is_urgent; /* a process has begun or ended, or many records wait */
};

/* Copies `size` bytes of `record`, then its tail. Takes over the hold on `binary`, if any. */
void hc_record_queue_add(struct hc_record_queue *queue, const struct hc_record *record, size_t size,
                         const void *tail, size_t tail_size, struct hc_binary *binary);

/* Whether samples should be counted as lost instead. */
bool hc_record_queue_is_full(const struct hc_record_queue *queue);

/* Takes out those before the first that is later than `until_ns`. */
struct hc_record_queue hc_record_queue_split(struct hc_record_queue *queue, uint64_t until_ns);

/* Visits and frees them all. `visit` may be NULL. */
void hc_record_queue_empty(struct hc_record_queue *queue, hc_record_visitor *visit, void *context);
