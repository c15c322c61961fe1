/*
 * host_signal.h - lets the host go on using the signal that we have taken.
 *
 * The real handler is always ours, and the signal is really unblocked, so that sampling never
 * stops. The host's action and mask for it are kept here instead. One of its own signals is
 * forwarded, or held while the host believes it blocked. Where only the kernel can do what the host
 * asks (wait for the signal, read it from a descriptor), the thread hands it over, and is not
 * sampled meanwhile. Where it can, the library takes another signal instead.
 *
 * Signals: every function may run in a handler, and may set errno.
 */
#pragma once

#include "target/sampler/thread.h"

#include <stdatomic.h>
#include <ucontext.h>

/* The signals that are really blocked when a host asks: glibc keeps some real-time ones back. */
static inline hc_signal_set hc_possible_companions(void)
{
    return (hc_signal_bit(__SIGRTMIN) - 1) &
           ~(hc_signal_bit(SIGKILL) | hc_signal_bit(SIGSTOP) | hc_signal_bit(hc_clock_signal));
}

static inline bool hc_blocks_all_but_ours(hc_signal_set mask)
{
    return !(hc_possible_companions() & ~mask) && !(mask & hc_signal_bit(hc_clock_signal));
}

/* Installs `handler`, keeping what was there as the host's action. Returns 0 or an errno value. */
int hc_host_signal_install(void (*handler)(int, siginfo_t *, void *));
bool hc_host_signal_is_installed(void);

/* sigaction() for our signal. A child of vfork() gets the real thing. */
void hc_host_signal_set_action(const struct sigaction *action, struct sigaction *old);
bool hc_host_signal_has_handler(void);

/* Before an exec: if the host ignores the signal, has the kernel do so, and returns true. */
bool hc_host_signal_ignore_for_real(void);
void hc_host_signal_reinstall(void);

/* Whether the host believes the signal blocked, given the thread's real mask. */
bool hc_host_view_blocks(const struct hc_host_view *view, hc_signal_set real_mask);
bool hc_host_signal_is_held(const struct hc_thread_state *thread);

/*
 * For the handler, before a signal of the host's. Go's handler sends the thread into its scheduler,
 * where a clock signal that waits behind the signal would find it. This takes such a clock signal,
 * if there is one.
 */
bool hc_host_signal_take_waiting_clock_signal(struct hc_thread_state *thread, siginfo_t *info);

/* For the handler, with a signal that no clock sent. `thread` may be NULL. */
void hc_host_signal_receive(struct hc_thread_state *thread, siginfo_t *info, ucontext_t *context);

/*
 * For the handler, last, on the stack that the signal came on. The kernel drops a signal that finds
 * a clock signal pending, so this repeats our own. Go preempts with a signal that it never repeats,
 * and allows for spurious ones: its handler gets every clock signal.
 */
void hc_host_signal_after_sample(struct hc_thread_state *thread, siginfo_t *info,
                                 ucontext_t *context);

/* Sends the calling thread whatever is held for it or its process. */
void hc_host_signal_release(struct hc_thread_state *thread);

/* From now on ours is left to the kernel while blocked, if a signalfd may read it: if in `set`. */
void hc_host_signal_note_signalfd(hc_signal_set set);

/* Brackets a call in which the calling thread waits for the signal, or passes it on by exec. */
void hc_host_signal_hand_over(struct hc_thread_state *thread);
void hc_host_signal_take_back(struct hc_thread_state *thread);

/* Turns what such a wait returned into the host's signal. False if there is none: wait again. */
bool hc_host_signal_claim(struct hc_thread_state *thread, siginfo_t *info);

/*
 * Gives our signal back to the host, with all that is held, and takes `signal_number`. The caller
 * is the only thread, and has blocked every signal. Returns what becomes of its real `mask`.
 */
hc_signal_set hc_host_signal_move(struct hc_thread_state *thread, int signal_number,
                                  hc_signal_set mask);

void hc_host_signal_after_fork(void);
