/*
 * freeze.h - keeps the host still while its exit waits for the report.
 *
 * Alone, the host would be gone by then. So its threads may not run on among destroyed objects,
 * and its signals may not change how it ends.
 *
 * Signals: both calls are async-signal-safe, as _exit() is.
 * Threads: only one may call them.
 */
#pragma once

#include "target/base/libc.h"

/* Stops the other threads and blocks every signal. Returns the mask for the call below. */
hc_signal_set hc_freeze_host(void);

/* Discards the signals that came meanwhile, and lets the threads go. */
void hc_unfreeze_host(hc_signal_set mask);
