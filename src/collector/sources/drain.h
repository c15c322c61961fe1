/*
 * drain.h - a thread that keeps the ring empty and the heartbeat going, however long naming takes.
 *
 * It queues the sound records, and captures each module's file before that can vanish. While the
 * queue is full it leaves the ring to fill, and the library counts what is lost.
 *
 * While no process or module is new, it dozes: the taker reads the ring too, and a writer rings the
 * doorbell when its lane is half full.
 */
#pragma once

#include "channel/channel.h"
#include "channel/records.h"
#include "collector/symbols/symbols.h"

struct hc_drain;

/* `binary` is the captured file of an HC_RECORD_MODULE, and otherwise NULL. */
typedef void hc_record_visitor(const struct hc_record *record, struct hc_binary *binary,
                               void *context);

/* Returns NULL and sets errno on failure. */
struct hc_drain *hc_drain_start(struct hc_channel *channel, struct hc_symbols *symbols);
void hc_drain_stop(struct hc_drain *drain);

/*
 * Polls as readable while records wait. Until there have been a few samples, only the start or end
 * of a process counts.
 */
int hc_drain_descriptor(const struct hc_drain *drain);

/* Whether the first process has said that it is exiting, even if that record is still queued. */
bool hc_drain_saw_first_exit(const struct hc_drain *drain);

/* Visits every record committed before the call. Returns how many were found damaged instead. */
uint64_t hc_drain_take(struct hc_drain *drain, hc_record_visitor *visit, void *context);
