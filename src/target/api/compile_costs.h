/*
 * compile_costs.h - follows open attempts, and says how much CPU time each took.
 *
 * No time is counted twice. A thread's time goes to its newest open attempt, so one that nests is
 * not part of the one around it; an attempt that ends before newer ones takes an equal share of the
 * newest's. One that was only queued costs what other threads used meanwhile.
 *
 * Threads: hc_open_attempt_new() and _free() need the ledger unlocked, and the rest need it locked.
 */
#pragma once

#include <stdint.h>

struct hc_open_attempt;

struct hc_attempt_times {
    uint64_t cpu_ns;
    uint64_t elapsed_ns;
};

/* NULL if memory is short. */
struct hc_open_attempt *hc_open_attempt_new(void);
void hc_open_attempt_free(struct hc_open_attempt *attempt);

/* On the thread that made it. */
void hc_open_attempt_begin(struct hc_open_attempt *attempt);

/* On any thread. */
struct hc_attempt_times hc_open_attempt_end(struct hc_open_attempt *attempt);
