/*
 * triggers.h - carries firings to the host's callback.
 *
 * A fired object waits in a queue that is linked through the objects, so it cannot overflow. The
 * callback runs with the ledger unlocked.
 *
 * Signals: every function may run in a handler.
 * Threads: a function needs the ledger lock (own_ledger.h) unless it says otherwise.
 */
#pragma once

#include "target/triggers/cold.h"

struct hc_callback {
    hotcharge_trigger_fn function; /* NULL for none */
    void *argument;
    enum hotcharge_delivery delivery;
};

/* One trigger, taken from the queue, and counted as under way until it has been delivered. */
struct hc_delivery {
    struct hc_callback callback;
    struct hotcharge_trigger trigger;
    struct hc_object_state *object;
    uint64_t firing;
    struct hc_cold_notice notice; /* in place of all that, if it has a function */
};

struct hc_callback hc_triggers_callback(void);

/* A function re-arms every object that is not pending; none drops those that are. */
void hc_triggers_set_callback(struct hc_ledger *ledger, struct hc_callback callback);

/* Fires the object, logs that, and queues it if there is a callback. */
void hc_triggers_fire(struct hc_ledger *ledger, struct hc_object_state *object,
                      enum hotcharge_cause cause);

/* Moves a pending object up the queue, if a new sample has raised its saving. */
void hc_triggers_promote(struct hc_object_state *object);

/* Takes an object, or all, off the queue, armed again as it was never delivered. */
void hc_triggers_drop(struct hc_object_state *object);
void hc_triggers_drop_pending(void);

/* Takes the trigger that saves most, or else the oldest, if the callback wants it delivered in this
 * way. */
bool hc_triggers_take(enum hotcharge_delivery way, struct hc_delivery *delivery);

/* The rest need no lock. */

void hc_triggers_deliver(const struct hc_delivery *delivery);

/* Whether the calling thread is inside a callback. */
bool hc_triggers_in_callback(void);

/* How many await this way of delivery. */
int hc_triggers_pending(enum hotcharge_delivery way);

/* A futex that changes when there may be work for the delivery thread. */
_Atomic uint32_t *hc_triggers_wakeups(void);
void hc_triggers_wake_thread(void);

/* Stops counting the caller's own callbacks, which have begun, or counts them again. */
void hc_triggers_set_aside_own(bool aside);
bool hc_triggers_are_under_way(void);

/* This one needs the ledger lock again. */
void hc_triggers_after_fork(void);
