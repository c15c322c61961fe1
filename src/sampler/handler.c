#include "sampler/handler.h"

#include "arch/arch.h"
#include "arch/system_call.h"
#include "sampler/books.h"
#include "sampler/feed.h"
#include "sampler/restart.h"
#include "sampler/thread.h"
#include "sampler/triggers.h"

#include <errno.h>

enum { SAMPLES_BETWEEN_NAME_CHECKS = 256 };

struct interruption {
    struct hc_thread *thread;
    const siginfo_t *info;
    ucontext_t *context;
};

/* Threads are mostly named soon after they start. */
static bool name_check_is_due(uint64_t samples)
{
    return (samples & (samples - 1)) == 0 || samples % SAMPLES_BETWEEN_NAME_CHECKS == 0;
}

/* Not inlined, so that the stack's frames are given back before a callback runs. */
__attribute__((noinline)) static void take_sample(struct hc_thread *thread, struct hc_tick tick,
                                                  const ucontext_t *context)
{
    struct hc_stack stack;

    hc_walk(context, thread->stack, &stack);
    if (name_check_is_due(thread->samples++))
        hc_thread_refresh_name(thread);

    struct hc_sample_record sample = {
        .thread = thread->identity,
        .cpu_ns = tick.cpu_ns,
        .count = tick.periods,
        .end = stack.end,
        .depth = stack.depth,
    };
    hc_feed_sample(&sample, stack.innermost_first);
    if (!hc_books_post(stack.innermost_first, stack.depth, (double)tick.cpu_ns / 1e6))
        hc_feed_loss(HC_LOST_LEDGER_BUSY, tick.periods);
}

/* What cannot be taken without waiting is left for the next sample. */
static void deliver_in_signal(void)
{
    struct hc_delivery delivery;

    for (int left = hc_triggers_pending(HOTCHARGE_IN_SIGNAL); left > 0 && hc_books_try_open();
         left--) {
        bool taken = hc_triggers_take(HOTCHARGE_IN_SIGNAL, &delivery);

        hc_books_close();
        if (taken)
            hc_triggers_deliver(&delivery);
    }
}

static void spare_system_call(const struct interruption *interruption)
{
    if (hc_context_call_was_interrupted(interruption->context))
        interruption->thread->host.tick_ended_wait = true;
    else
        hc_undo_wrong_restart(interruption->context);
}

static void on_tick(void *argument)
{
    const struct interruption *interruption = argument;

    if (interruption->info->si_code == SI_TIMER) /* a perf event fires only in user code */
        spare_system_call(interruption);

    struct hc_tick tick = hc_clock_read(&interruption->thread->clock, interruption->info);
    if (tick.periods == 0 || !hc_clocks_are_on())
        return;
    take_sample(interruption->thread, tick, interruption->context);
    deliver_in_signal();
}

void hc_on_signal(int signal_number, siginfo_t *info, void *context)
{
    struct hc_thread *thread = hc_this_thread;
    int saved_errno = errno;

    (void)signal_number;
    if (!hc_clock_sent(thread ? &thread->clock : NULL, info)) {
        hc_host_signal_receive(thread, info, context);
    } else if (thread) {
        /* We may be on the host's alternate stack, which has room for little more than this. */
        struct interruption interruption = {thread, info, context};

        hc_call_on_stack(&interruption, on_tick, thread->memory + HC_WORK_STACK_BYTES);
        hc_host_signal_after_tick(thread, info, context);
    }
    errno = saved_errno;
}
