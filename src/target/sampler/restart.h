/*
 * restart.h - keeps a clock signal from taking the EINTR that belongs to one of the host's signals.
 *
 * A clock signal that falls due as a thread goes to sleep waits for whatever wakes it, and is then
 * delivered first. The first signal decides whether the call is restarted, so a read() that
 * alarm() should have ended would sleep on.
 */
#pragma once

#include <ucontext.h>

/* For the handler, at a timer's signal. May set errno. */
void hc_undo_wrong_restart(ucontext_t *context);
