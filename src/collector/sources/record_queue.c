#include "collector/sources/record_queue.h"

enum { MOST_BYTES = 32 << 20, URGENT_BYTES = 1 << 20 };

struct queued_record {
    struct hc_binary *binary;
    size_t size;
    struct hc_record record; /* the rest follows */
};

void hc_record_queue_add(struct hc_record_queue *queue, const struct hc_record *record, size_t size,
                         const void *tail, size_t tail_size, struct hc_binary *binary)
{
    size_t entry_size = sizeof(struct queued_record) + size + tail_size;
    char *bytes = g_malloc(entry_size);
    char *end = mempcpy(bytes + offsetof(struct queued_record, record), record, size);
    struct queued_record *entry = (struct queued_record *)bytes;

    if (tail_size > 0)
        memcpy(end, tail, tail_size);
    entry->binary = binary;
    entry->size = entry_size;
    g_queue_push_tail(&queue->entries, entry);
    queue->bytes += entry_size;
    queue->is_urgent |= record->type == HC_RECORD_PROCESS || record->type == HC_RECORD_EXIT ||
                        queue->bytes > URGENT_BYTES;
}

bool hc_record_queue_is_full(const struct hc_record_queue *queue)
{
    return queue->bytes > MOST_BYTES;
}

struct hc_record_queue hc_record_queue_split(struct hc_record_queue *queue, uint64_t until_ns)
{
    struct hc_record_queue earlier = {0};

    for (const struct queued_record *next;
         (next = g_queue_peek_head(&queue->entries)) && next->record.time_ns <= until_ns;) {
        g_queue_push_tail_link(&earlier.entries, g_queue_pop_head_link(&queue->entries));
        earlier.bytes += next->size;
    }
    queue->bytes -= earlier.bytes;
    queue->is_urgent &= queue->bytes > 0;
    return earlier;
}

void hc_record_queue_empty(struct hc_record_queue *queue, hc_record_visitor *visit, void *context)
{
    for (struct queued_record *entry; (entry = g_queue_pop_head(&queue->entries)); g_free(entry)) {
        if (visit)
            visit(&entry->record, entry->binary, context);
        if (entry->binary)
            hc_binary_release(entry->binary);
    }
    *queue = (struct hc_record_queue){0};
}
