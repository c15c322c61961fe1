/*
 * signal_choice.h - moves our clocks to whichever signal the host uses least.
 *
 * The choice is SIGURG or SIGWINCH. Both are ignored by default, so a tick that outlives its
 * handler cannot kill; the only other such signals, SIGCHLD and SIGCONT, have side effects. A move
 * changes each thread's real mask, which only that thread can do, so it takes a process with one
 * thread. Otherwise the signal is shared: see sampler/host_signal.h.
 *
 * Signals: both calls are async-signal-safe, and keep errno.
 */
#pragma once

#include "sampler/libc.h"

/* After the host has set a handler. */
void hc_host_handles_signal(int signal_number);

/* Before the host waits for these signals, or reads them from a descriptor. */
void hc_host_awaits_signals(hc_signal_set set);
