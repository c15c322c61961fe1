/*
 * recordings.h - further channels that get a copy of each record, for a part of the process's life.
 *
 * Each has a collector and a log of its own, so the run's own profile, if there is one, stays
 * whole.
 *
 * Signals: every function may run in a handler, and may set errno.
 * Threads: a writer holds a pin (objects.h), so a channel may go once it is withdrawn and unpinned.
 */
#pragma once

#include "channel/channel.h"

enum { HC_MOST_RECORDINGS = 8 };

/* A record in two pieces. `spare` is what it must leave free in its lane. */
struct hc_outgoing {
    struct hc_record head;
    const void *record;
    size_t size;
    const void *tail;
    size_t tail_size;
    size_t spare;
};

/* False if there is no room. */
bool hc_channel_write(struct hc_channel *channel, uint64_t writer,
                      const struct hc_outgoing *outgoing);

/* Introduces this process to `channel`, which then gets every record. Calls must not overlap. */
void hc_recording_connect(int slot, struct hc_channel *channel, struct hc_process_record *record,
                          const char *command);
void hc_recording_withdraw(int slot);

/* Sends a last record to one that has been withdrawn. False if there is no room. */
bool hc_recording_send_last(int slot, struct hc_channel *channel, const struct hc_record *record,
                            size_t size);

bool hc_recordings_exist(void);

/* Counts the connections, each of which brings a collector that has been told of no code. */
uint32_t hc_recordings_connections(void);

/* False if one had no room. A sample is then counted as lost there, and that is not a failure. */
bool hc_recordings_write(struct hc_outgoing outgoing);

void hc_recordings_count_loss(enum hc_loss_cause cause, uint32_t samples);
