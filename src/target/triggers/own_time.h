/*
 * own_time.h - what each object's own samples say: its time in each tier, its hottest line, and
 * what compiling it would save.
 *
 * Signals: every function may run in a handler.
 * Threads: every function needs the ledger lock (own_ledger.h).
 */
#pragma once

#include "target/base/objects.h"

void hc_own_time_use_settings(const double settings[HC_NUMERIC_SETTINGS]);

/* Notes a sample whose innermost frame stands for `object`. */
void hc_own_time_add(const struct hc_ledger *ledger, struct hc_object_state *object,
                     const struct hc_frame *innermost, double ms);

/* Notes a sample that has `object` anywhere in it. Samples are numbered from 1. */
void hc_own_time_add_to_total(struct hc_object_state *object, uint64_t sample, double ms);

/* What compiling it costs, or 0 if the payback rule does not judge it. */
double hc_own_time_cost(const struct hc_object_state *object);

/* What compiling it now is expected to save, less that cost. */
double hc_own_time_saving(struct hc_object_state *object);

struct hotcharge_stats hc_own_time_stats(struct hc_object_state *object);

/* Forgets every object's samples, in constant time. */
void hc_own_time_reset(void);
