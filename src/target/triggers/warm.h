/*
 * warm.h - fires the objects that a warm list has marked, each once, when there is a callback.
 *
 * A host registers an object and then gives it its data. A callback on another thread, or in a
 * signal, must not come between the two, so a new object is held until it has data or 10 ms pass.
 *
 * Signals: every function may run in a handler.
 * Threads: every function needs the ledger lock.
 */
#pragma once

#include "target/base/objects.h"

enum { HC_WARM_HOLD_MS = 10 };

/* For an object that has just been registered. */
void hc_warm_fire_new(struct hc_ledger *ledger, struct hc_object_state *object);

/* These pass over an object that is not marked. */
void hc_warm_fire(struct hc_ledger *ledger, struct hc_object_state *object);
void hc_warm_fire_all(struct hc_ledger *ledger);

/* Fires those that have been held for long enough. Returns whether any is still held. */
bool hc_warm_fire_overdue(struct hc_ledger *ledger);
