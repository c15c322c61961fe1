#include "target/sampler/handler.h"

#include "base/prefetch.h"
#include "stacks/arch/arch.h"
#include "stacks/unwind/learn.h"
#include "stacks/unwind/own_memory.h"
#include "target/base/compiled.h"
#include "target/base/sender.h"
#include "target/sampler/compiler_time.h"
#include "target/sampler/guest.h"
#include "target/sampler/host_signal.h"
#include "target/sampler/invitation.h"
#include "target/sampler/python.h"
#include "target/sampler/restart.h"
#include "target/sampler/sample.h"
#include "target/triggers/own_ledger.h"
#include "target/triggers/triggers.h"

#include <errno.h>

struct interruption {
    struct hc_thread_state *thread;
    const siginfo_t *info;
    ucontext_t *context;
};

/* Not inlined, so that the stack's frames are given back before a callback runs. */
HC_HOT __attribute__((noinline)) static void take_sample(struct hc_thread_state *thread,
                                                         struct hc_clock_reading reading,
                                                         const ucontext_t *context)
{
    bool is_guest = hc_own_ledger_setting(HC_FRAMES) == HOTCHARGE_FRAMES_GUEST;
    struct hc_raw_stack stack;

    stack.depth = 0;
    if (!is_guest || hc_compiled_code_exists()) {
        hc_walk(&hc_own_memory, context, thread->stack,
                hc_compiled_is_frameless(hc_context_register(context, HC_PROGRAM_COUNTER)), &stack);
        hc_compiled_mark_frames(stack.innermost_first, stack.depth);
        if (hc_learner_failure())
            hc_send_note_once(HC_NOTE_NO_LIBUNWIND, hc_learner_failure());
    }
    if (!is_guest)
        hc_python_add_frames(thread, &stack, reading.periods);
    if (is_guest)
        hc_guest_take_sample(reading, &stack);
    else
        hc_compiler_time_sort(&(struct hc_taken_sample){reading, stack.innermost_first, stack.depth,
                                                        stack.end, .is_by_hand = false},
                              hc_guest_shadow_stack());
}

/* What cannot be taken without waiting is left for the next sample. */
static void deliver_in_signal(const struct hc_clock *clock)
{
    struct hc_delivery delivery;

    if (!hc_triggers_pending(HOTCHARGE_IN_SIGNAL))
        return;

    uint64_t began_ns = hc_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    for (int left = hc_triggers_pending(HOTCHARGE_IN_SIGNAL); left > 0 && hc_own_ledger_try_lock();
         left--) {
        bool taken = hc_triggers_take(HOTCHARGE_IN_SIGNAL, &delivery);

        hc_own_ledger_unlock();
        if (taken)
            hc_triggers_deliver(&delivery);
    }

    uint64_t ended_ns = hc_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    if (ended_ns > began_ns) /* not so if the callback forked */
        hc_compiler_time_add_unsampled(ended_ns - began_ns, clock);
}

static void spare_system_call(const struct interruption *interruption)
{
    if (hc_context_call_was_interrupted(interruption->context))
        interruption->thread->host.clock_ended_wait = true;
    else
        hc_undo_wrong_restart(interruption->context);
}

HC_HOT static void on_clock_signal(void *argument)
{
    const struct interruption *interruption = argument;

    if (interruption->info->si_code == SI_TIMER) /* a perf event fires only in user code */
        spare_system_call(interruption);

    struct hc_clock_reading reading =
        hc_compiler_time_deduct(hc_clock_read(&interruption->thread->clock, interruption->info));
    if (reading.periods == 0)
        return;
    if (!hc_clocks_are_on()) { /* this is how a thread learns that the profile has ended */
        hc_clock_update(&interruption->thread->clock);
        return;
    }
    if (hc_own_ledger_setting(HC_PAUSED) != 0) {
        hc_send_discarded(reading.cpu_ns);
        return;
    }
    if (hc_triggers_in_callback()) {
        hc_sample_record_compiler(reading);
        return;
    }
    take_sample(interruption->thread, reading, interruption->context);
    deliver_in_signal(&interruption->thread->clock);
}

/* We may be on the host's alternate stack, which has room for little more than the handler. */
static void call_on_work_stack(struct hc_thread_state *thread, void (*work)(void *), void *argument)
{
    hc_call_on_stack(argument, work, thread->memory + HC_WORK_STACK_BYTES);
}

/* Catches up with a clock signal that the host's signal has overtaken, or merged with. */
static void before_host_signal(void *argument)
{
    struct interruption *interruption = argument;
    siginfo_t waiting;

    if (hc_host_signal_take_waiting_clock_signal(interruption->thread, &waiting))
        on_clock_signal(
            &(struct interruption){interruption->thread, &waiting, interruption->context});
    hc_clock_end_phase(&interruption->thread->clock);
}

static void prefetch_for_sample(const struct hc_thread_state *thread)
{
    enum { FIRST_FRAMES_BYTES = 256 };

    hc_prefetch((uintptr_t)thread, offsetof(struct hc_thread_state, host.held));
    hc_sender_prefetch();
    hc_prefetch((uintptr_t)thread->memory + HC_WORK_STACK_BYTES - FIRST_FRAMES_BYTES,
                FIRST_FRAMES_BYTES);
}

HC_HOT void hc_on_signal(int signal_number, siginfo_t *info, void *context)
{
    struct hc_thread_state *thread = hc_this_thread;
    struct interruption interruption = {thread, info, context};
    int saved_errno = errno;

    if (hc_is_invitation(info)) {
        if (hc_on_invitation)
            hc_on_invitation(context);
    } else if (!hc_clock_sent(thread ? &thread->clock : NULL, info)) {
        if (signal_number != hc_clock_signal) /* the spare one, which the host ignores */
            return;
        if (thread && getpid() == hc_own_pid)
            call_on_work_stack(thread, before_host_signal, &interruption);
        hc_host_signal_receive(thread, info, context);
    } else if (thread) {
        prefetch_for_sample(thread);
        call_on_work_stack(thread, on_clock_signal, &interruption);
        hc_host_signal_after_sample(thread, info, context);
    }
    errno = saved_errno;
}
