/*
 * perf_event.h - a user-time perf event that sends a thread our signal, and that lives on through
 * one mapped page with its descriptor closed.
 *
 * Signals: every function may run in a handler.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct hc_perf_request {
    pid_t tid;
    int signal_number;
    uint64_t period_ns;
    bool fires_once;
    _Atomic int *descriptor; /* gets the number that the signals will carry, before any is sent */
    void *page;
    int error; /* set to an errno value on failure */
};

/* Whether `fires_once` may be asked of this kernel. */
bool hc_perf_event_can_fire_once(void);

/* Returns the page, or NULL. */
void *hc_perf_event_open(struct hc_perf_request *request);
void hc_perf_event_close(void *page);
