/*
 * thread.h - what we keep for each thread of the host.
 *
 * Records are reused but never freed, and their list only grows, so a handler may walk it.
 */
#pragma once

#include "channel/records.h"
#include "stacks/arch/arch.h"
#include "stacks/python/mixed_stack.h"
#include "target/base/libc.h"
#include "target/clock/clock.h"

/* The handler's own stack. A callback that runs in the signal has at least 64 KB of it. */
enum { HC_WORK_STACK_BYTES = 128 * 1024 + HC_LARGEST_PAGE /* a guard */ };

struct hc_held_signal {
    _Atomic int state;
    siginfo_t info;
};

/* What the host believes of our signal in one thread: see host_signal.h. */
struct hc_host_view {
    _Atomic bool blocks;
    /*
     * The signals that were blocked along with it. siglongjmp(), a handler's return and raw system
     * calls restore the mask behind our back; when these come unblocked, so has ours.
     */
    hc_signal_set blocked_with;
    bool blocks_all_but_ours; /* by the host's own call, and not by a handler's mask */
    pid_t child_with_real_mask;
    _Atomic bool clock_ended_wait;
    _Atomic bool is_handed_over;
    _Atomic bool is_waiting;
    struct hc_held_signal held;
};

struct hc_thread_state {
    struct hc_thread_state *next;
    struct hc_thread_state *next_free;
    _Atomic bool is_live;

    /* One mapping: the work stack, and above it the alternate stack that signals arrive on. */
    char *memory;
    size_t memory_size;

    struct hc_thread_identity identity;
    uint64_t samples;
    struct hc_stack_bounds stack;
    struct hc_python_thread python;
    struct hc_clock clock;
    struct hc_host_view host;
    stack_t displaced_host_stack; /* what the host reads back while our alternate stack is in use */

    /* From the thread's creator. */
    void *start_routine;
    void *start_argument;
    size_t stack_size;
    bool is_ours;

    int exit_rounds;
};

extern HC_THREAD_LOCAL struct hc_thread_state
    *hc_this_thread; /* NULL for one that we do not know */
extern struct hc_thread_state *_Atomic hc_all_threads;

/* What a thread does with an invitation (invitation.h); set before the first is sent. */
extern void (*_Atomic hc_on_invitation)(ucontext_t *context);

/* The pid that all our state is about. A child of vfork() or a raw clone has another. */
extern pid_t hc_own_pid;

static inline stack_t hc_alternate_stack_of(const struct hc_thread_state *thread)
{
    return (stack_t){.ss_sp = thread->memory + HC_WORK_STACK_BYTES,
                     .ss_size = thread->memory_size - HC_WORK_STACK_BYTES};
}

/* Reads the calling thread's name into its record. May run in a handler. */
void hc_thread_refresh_name(struct hc_thread_state *thread);

/* Whether the caller is the only thread that we know of, begun or not. Async-signal-safe. */
bool hc_thread_is_alone(void);
