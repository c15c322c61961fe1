/*
 * clock.h - signals one thread each time it has used a period of CPU time.
 *
 * The kernel's CPU timers fire only at its tick, so higher rates use a perf event, which cannot see
 * system time. Neither holds a descriptor, and neither interrupts a sleep. Each starts at a random
 * phase, so that a thread shorter than a period has its fair chance of a sample.
 *
 * Signals: all but hc_clocks_set_rate() may run in a handler.
 * Threads: any thread may call hc_clock_update() at any time, and none waits: whoever is already
 *          at work on the clock goes round again.
 */
#pragma once

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* The signal that clocks send: "our signal". signals/signal_choice.h says when it changes. */
extern _Atomic int hc_clock_signal;

/* The signal of clocks that cannot use the one above; 0 if there is none. */
extern _Atomic int hc_spare_signal;

enum hc_clock_kind {
    HC_CLOCK_OFF,
    HC_CLOCK_TIMER,
    HC_CLOCK_PERF_PHASE, /* an event that fires once, at the random phase, and is then replaced */
    HC_CLOCK_PERF,
};

struct hc_clock {
    pid_t tid;
    uintptr_t family; /* threads with the same start routine make up for each other's luck */
    _Atomic bool is_wanted;
    _Atomic bool wants_spare_signal; /* while it is not wanted on ours */
    _Atomic bool is_forbidden;       /* the thread is ending, or may make no system call */
    _Atomic bool phase_is_over;
    _Atomic uint32_t updates; /* asked for and not yet done */
    _Atomic enum hc_clock_kind kind;
    int signal_number;
    int timer;
    void *perf_page;
    _Atomic int perf_descriptor; /* long closed, but its number marks the event's signals */
    _Atomic uint64_t period_ns;
    uint64_t started_at_ns; /* on the thread's CPU clock */
    uint64_t periods_counted;
    bool failure_was_noted;
};

/* What one signal stands for. */
struct hc_clock_reading {
    uint32_t periods;
    uint64_t cpu_ns;
};

/* As pthread_getcpuclockid() gives it. */
clockid_t hc_cpu_clock_of(pid_t tid);

/* Sets the rate for clocks that start from now on; 0 is off. Each then needs an update. */
void hc_clocks_set_rate(double hz);
bool hc_clocks_are_on(void);

/* Clocks go off with the end of the profile, unless the host has started sampling for itself. */
void hc_clocks_serve_host(bool wants_samples);

/* For a rate that the user chose. The default one is not worth the loss of system time. */
void hc_clocks_allow_perf(void);

/* Starts or stops the clock to match its flags and the rate. May set errno. */
void hc_clock_update(struct hc_clock *clock);

/* Whether a clock of ours sent this; it may have stopped since. `clock` may be NULL. */
bool hc_clock_sent(const struct hc_clock *clock, const siginfo_t *info);

/*
 * An event's first period is a random phase, and fires only once. The kernel drops that signal if
 * one of the host's is pending, so the arrival of either must end the phase. May set errno.
 */
void hc_clock_end_phase(struct hc_clock *clock);

/* Weighs a signal that the calling thread's clock sent. It may be worth no periods. */
struct hc_clock_reading hc_clock_read(struct hc_clock *clock, const siginfo_t *info);

/* Leaves an ending thread's unsampled time to the next thread of its family. */
void hc_clock_pass_on_time(struct hc_clock *clock);

/* A child has none of its parent's clocks, and owes none of their time. */
void hc_clocks_after_fork(void);
