/*
 * cold.h - times each piece of compiled code, and queues a notice for one that has not run of late.
 *
 * Time is the CPU time that has been sampled. Code is kept in order of its last sample, so only the
 * head of that list can have gone cold.
 *
 * Signals: every function may run in a handler.
 * Threads: a function needs the ledger lock (own_ledger.h) unless it says otherwise.
 */
#pragma once

#include "target/base/compiled.h"

struct hc_cold_notice {
    hotcharge_cold_fn function;
    void *argument;
    hotcharge_compile compile;
    hotcharge_code code;
    void *data;
};

/* Drops the pending notices, and begins a new spell for all code. Returns 0 or EBUSY. */
int hc_cold_set_callback(hotcharge_cold_fn function, void *argument, double seconds);

void hc_cold_watch(struct hc_compiled *code);
void hc_cold_forget(struct hc_compiled *code);

/* Needs no lock. Counts a sample, and returns whether hc_cold_review() should follow. */
bool hc_cold_count(const struct hc_frame *innermost_first, int depth, uint64_t cpu_ns);

/* For a native function's code with no address, which no frame names. `own_ms` is 0 for a caller.
 */
void hc_cold_count_unmarked(hotcharge_compile id, double own_ms);

/* Returns whether it queued a notice. */
bool hc_cold_review(const struct hc_frame *innermost_first, int depth);

/* Needs no lock. */
int hc_cold_pending(void);

bool hc_cold_take(struct hc_cold_notice *notice);

/* Their code is watched again, as they were never delivered. */
void hc_cold_drop_pending(void);
