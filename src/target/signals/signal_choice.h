/*
 * signal_choice.h - moves our clocks to whichever signal the host uses least.
 *
 * The choice is SIGURG or SIGWINCH. Both are ignored by default, so a clock signal that outlives
 * its handler cannot kill; the only other such signals, SIGCHLD and SIGCONT, have side effects. A
 * move changes each thread's real mask, which only that thread can do, so it takes a process with
 * one thread. Otherwise the signal is shared: see sampler/host_signal.h.
 *
 * A thread that must leave a shared signal to a signalfd goes on with the other as a spare, for as
 * long as the host has no use for that.
 *
 * Signals: every call is async-signal-safe, and keeps errno.
 */
#pragma once

#include "target/base/libc.h"

/* Before the host sets or reads an action. */
void hc_host_uses_action(int signal_number);

/* Before the host makes a thread, which may be the last chance to move. */
void hc_host_makes_thread(void);

/* After the host has set a handler. */
void hc_host_handles_signal(int signal_number);

/* After the host has changed its mask. */
void hc_host_changed_mask(void);

/* Before the host waits for these signals. */
void hc_host_awaits_signals(hc_signal_set set);

/* After the host has made a signalfd for these signals. */
void hc_host_reads_signals(hc_signal_set set);
