#include "target/signals/signal_choice.h"

#include "target/sampler/handler.h"
#include "target/sampler/host_signal.h"
#include "target/signals/other_actions.h"

#include <errno.h>
#include <string.h>

/* In order of what it costs to share the signal. */
enum claim { UNCLAIMED, HANDLED, AWAITED };

static _Atomic hc_signal_set awaited;
static _Atomic bool move_is_put_off;
static struct sigaction action_before_spare;

static enum claim claim_on(int signal_number)
{
    struct sigaction action = {0};

    if (awaited & hc_signal_bit(signal_number))
        return AWAITED;
    if (signal_number == hc_spare_signal)
        return UNCLAIMED;
    if (signal_number == hc_clock_signal)
        return hc_host_signal_has_handler() ? HANDLED : UNCLAIMED;
    hc_libc.sigaction(signal_number, NULL, &action);
    return hc_is_handler(&action) ? HANDLED : UNCLAIMED;
}

/* SIGURG wins a tie, as it is the rarer. */
static int least_claimed(void)
{
    return claim_on(SIGWINCH) < claim_on(SIGURG) ? SIGWINCH : SIGURG;
}

/* Our own handler runs there, and its return would bring back the mask from before the move. */
static bool is_on_alternate_stack(void)
{
    stack_t stack = {0};

    syscall(SYS_sigaltstack, NULL, &stack);
    return stack.ss_flags & SS_ONSTACK;
}

static void borrow_spare(int signal_number)
{
    struct sigaction ours = {.sa_sigaction = hc_on_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    struct sigaction found;

    memset(&ours.sa_mask, 0xff, sizeof ours.sa_mask);
    if (hc_libc.sigaction(signal_number, NULL, &found) < 0 || found.sa_handler != SIG_DFL)
        return;
    hc_libc.sigaction(signal_number, &ours, &found);
    if (found.sa_handler == SIG_DFL) {
        action_before_spare = found;
        hc_spare_signal = signal_number;
    } else { /* another thread has just set it */
        hc_libc.sigaction(signal_number, &found, NULL);
    }
}

static void return_spare(void)
{
    int saved_errno = errno;
    /* A child of vfork() shares our memory and our threads' clocks, but not our actions. */
    bool is_own = getpid() == hc_own_pid;
    int spare = is_own ? atomic_exchange(&hc_spare_signal, 0) : hc_spare_signal;
    struct sigaction real;

    for (struct hc_thread_state *thread = hc_all_threads; is_own && thread; thread = thread->next)
        if (thread->is_live && thread->clock.wants_spare_signal)
            hc_clock_update(&thread->clock);
    /* The default action discards the clock signals that are still pending. */
    if (spare && hc_libc.sigaction(spare, NULL, &real) == 0 && real.sa_sigaction == hc_on_signal)
        hc_libc.sigaction(spare, &action_before_spare, NULL);
    errno = saved_errno;
}

static void move_to(int signal_number)
{
    hc_signal_set mask = hc_change_mask(SIG_SETMASK, HC_ALL_SIGNALS);

    return_spare();
    hc_other_actions_restore();
    mask = hc_host_signal_move(hc_this_thread, signal_number, mask);
    hc_other_actions_adapt();
    hc_change_mask(SIG_SETMASK, mask);
}

static void choose_again(void)
{
    int saved_errno = errno;

    if (hc_thread_is_alone() && least_claimed() != hc_clock_signal && getpid() == hc_own_pid &&
        !hc_this_thread->host.is_waiting && !is_on_alternate_stack())
        move_to(least_claimed());
    errno = saved_errno;
}

void hc_host_uses_action(int signal_number)
{
    if (signal_number != 0 && signal_number == hc_spare_signal)
        return_spare();
}

void hc_host_makes_thread(void)
{
    if (!hc_thread_is_alone() || !hc_this_thread->host.blocks || hc_clock_signal != SIGURG)
        return;

    /* A host that singles the signal out for its threads to block means to wait for it. */
    hc_signal_set mask = hc_change_mask(SIG_BLOCK, 0);
    if (hc_host_view_blocks(&hc_this_thread->host, mask) && !(mask & hc_signal_bit(SIGWINCH)))
        hc_host_awaits_signals(hc_signal_bit(SIGURG));
}

static bool host_blocks_either(void)
{
    return hc_this_thread->host.blocks ||
           hc_change_mask(SIG_BLOCK, 0) & (hc_signal_bit(SIGURG) | hc_signal_bit(SIGWINCH));
}

/*
 * A handler's return and siglongjmp() bring back a real mask from before the move. That means the
 * same afterwards only if the host blocks neither signal, and a handler loses little by the wait.
 */
static void choose_again_when_unblocked(void)
{
    int saved_errno = errno;

    if (getpid() == hc_own_pid) {
        bool must_wait = hc_thread_is_alone() && host_blocks_either();

        move_is_put_off = must_wait;
        if (!must_wait)
            choose_again();
    }
    errno = saved_errno;
}

void hc_host_handles_signal(int signal_number)
{
    if (signal_number == hc_clock_signal && least_claimed() != hc_clock_signal)
        choose_again_when_unblocked();
}

void hc_host_changed_mask(void)
{
    if (move_is_put_off)
        choose_again_when_unblocked();
}

void hc_host_awaits_signals(hc_signal_set set)
{
    int spare = hc_spare_signal;

    awaited |= set;
    if (spare && set & hc_signal_bit(spare))
        return_spare();
    if (set & hc_signal_bit(hc_clock_signal))
        choose_again();
}

void hc_host_reads_signals(hc_signal_set set)
{
    int saved_errno = errno;

    hc_host_signal_note_signalfd(set);
    hc_host_awaits_signals(set);

    int other = hc_clock_signal == SIGURG ? SIGWINCH : SIGURG;
    if (set & hc_signal_bit(hc_clock_signal) && hc_host_signal_is_installed() &&
        claim_on(other) == UNCLAIMED && getpid() == hc_own_pid)
        borrow_spare(other);
    errno = saved_errno;
}
