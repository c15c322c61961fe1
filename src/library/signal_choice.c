#include "library/signal_choice.h"

#include "library/other_actions.h"
#include "library/threads.h"

#include <errno.h>

/* In order of what it costs to share the signal. */
enum claim { UNCLAIMED, HANDLED, AWAITED };

static _Atomic hc_signal_set awaited;

static enum claim claim_on(int signal_number)
{
    struct sigaction action = {0};

    if (awaited & hc_signal_bit(signal_number))
        return AWAITED;
    if (signal_number == hc_tick_signal)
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

static void move_to(int signal_number)
{
    hc_signal_set mask = hc_change_mask(SIG_SETMASK, HC_ALL_SIGNALS);

    hc_other_actions_restore();
    mask = hc_host_signal_move(hc_this_thread, signal_number, mask);
    hc_other_actions_adapt();
    hc_change_mask(SIG_SETMASK, mask);
}

static void choose_again(void)
{
    int saved_errno = errno;

    if (hc_thread_is_alone() && least_claimed() != hc_tick_signal && getpid() == hc_own_pid &&
        !hc_this_thread->host.is_waiting && !is_on_alternate_stack())
        move_to(least_claimed());
    errno = saved_errno;
}

void hc_host_handles_signal(int signal_number)
{
    if (signal_number == hc_tick_signal)
        choose_again();
}

void hc_host_awaits_signals(hc_signal_set set)
{
    awaited |= set;
    if (set & hc_signal_bit(hc_tick_signal))
        choose_again();
}
