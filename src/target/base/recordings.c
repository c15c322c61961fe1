#include "target/base/recordings.h"

#include "base/prefetch.h"
#include "target/base/libc.h"
#include "target/base/objects.h"

#include <string.h>

static struct recording {
    struct hc_channel *_Atomic channel; /* stored last */
    uint32_t process;
    uint64_t writer;
} recordings[HC_MOST_RECORDINGS];

static _Atomic uint32_t slots_in_use; /* a bit each */
static _Atomic uint32_t connections;

HC_HOT bool hc_channel_write(struct hc_channel *channel, uint64_t writer,
                             const struct hc_outgoing *outgoing)
{
    struct hc_ring_write write;

    if (!hc_ring_begin(&channel->ring, writer, outgoing->size + outgoing->tail_size,
                       outgoing->spare, &write))
        return false;
    memcpy(write.record, outgoing->record, outgoing->size);
    memcpy(write.record, &outgoing->head, sizeof outgoing->head);
    if (outgoing->tail_size)
        memcpy((char *)write.record + outgoing->size, outgoing->tail, outgoing->tail_size);
    if (hc_ring_commit(&channel->ring, &write))
        hc_channel_wake(channel);
    return true;
}

static struct hc_record head_for(int slot, uint32_t type)
{
    return (struct hc_record){type, recordings[slot].process, hc_nanoseconds(CLOCK_MONOTONIC)};
}

void hc_recording_connect(int slot, struct hc_channel *channel, struct hc_process_record *record,
                          const char *command)
{
    struct recording *recording = &recordings[slot];

    record->forked_from = recording->channel ? recording->process : 0;
    recording->process = atomic_fetch_add(&channel->processes, 1) + 1;
    recording->writer = hc_key_of_sender(record);

    struct hc_outgoing introduction = {
        .head = head_for(slot, HC_RECORD_PROCESS),
        .record = record,
        .size = offsetof(struct hc_process_record, command),
        .tail = command,
        .tail_size = strlen(command) + 1,
    };
    if (!hc_channel_write(channel, recording->writer, &introduction)) {
        channel->refused[HC_RECORD_PROCESS]++;
        hc_recording_withdraw(slot);
        return;
    }
    recording->channel = channel;
    slots_in_use |= 1U << slot;
    connections++;
}

void hc_recording_withdraw(int slot)
{
    slots_in_use &= ~(1U << slot);
    recordings[slot].channel = NULL;
}

bool hc_recording_send_last(int slot, struct hc_channel *channel, const struct hc_record *record,
                            size_t size)
{
    struct hc_outgoing last = {
        .head = head_for(slot, record->type), .record = record, .size = size};

    return hc_channel_write(channel, recordings[slot].writer, &last);
}

HC_HOT bool hc_recordings_exist(void)
{
    return atomic_load_explicit(&slots_in_use, memory_order_relaxed) != 0;
}

HC_HOT uint32_t hc_recordings_connections(void)
{
    return connections;
}

/* Needs a pin. A forked child may outlive a recording, which only its parent ends. */
static struct hc_channel *live_channel(int slot)
{
    struct hc_channel *channel = recordings[slot].channel;

    return channel && channel->collector_state == HC_COLLECTOR_RUNNING ? channel : NULL;
}

bool hc_recordings_write(struct hc_outgoing outgoing)
{
    const struct hc_sample_record *sample = outgoing.record;
    bool had_room = true;

    hc_objects_pin();
    for (int slot = 0; slot < HC_MOST_RECORDINGS; slot++) {
        struct hc_channel *channel = live_channel(slot);

        if (!channel)
            continue;
        outgoing.head.process = recordings[slot].process;
        if (hc_channel_write(channel, recordings[slot].writer, &outgoing)) {
            if (outgoing.head.type == HC_RECORD_MODULE) /* while its file is still there */
                hc_channel_wake(channel);
        } else if (outgoing.head.type == HC_RECORD_SAMPLE) {
            channel->lost_samples[HC_LOST_RING_FULL] += sample->count;
        } else {
            had_room = false;
        }
    }
    hc_objects_unpin();
    return had_room;
}

void hc_recordings_count_loss(enum hc_loss_cause cause, uint32_t samples)
{
    hc_objects_pin();
    for (int slot = 0; slot < HC_MOST_RECORDINGS; slot++) {
        struct hc_channel *channel = live_channel(slot);

        if (channel)
            channel->lost_samples[cause] += samples;
    }
    hc_objects_unpin();
}
