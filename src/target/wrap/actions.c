/* actions.c - sigaction() and its older kin, as the host would find them without us. */
#include "target/common/next.h"
#include "target/sampler/host_signal.h"
#include "target/signals/other_actions.h"
#include "target/signals/signal_choice.h"

static void set_shared_action(const struct sigaction *action, struct sigaction *old)
{
    bool had_handler = hc_host_signal_has_handler();

    hc_host_signal_set_action(action, old);
    if (had_handler != hc_host_signal_has_handler())
        hc_other_actions_adapt();
}

static int set_action(int signal_number, const struct sigaction *action, struct sigaction *old)
{
    bool sets_handler = action && hc_is_handler(action);

    if (!hc_host_signal_is_installed())
        return hc_next()->sigaction(signal_number, action, old);
    hc_host_uses_action(signal_number);
    if (signal_number == hc_clock_signal)
        set_shared_action(action, old);
    else if (hc_other_action_set(signal_number, action, old) < 0)
        return -1;
    if (sets_handler)
        hc_host_handles_signal(signal_number);
    return 0;
}

HC_WRAPPER int sigaction(int signal_number, const struct sigaction *restrict action,
                         struct sigaction *restrict old)
{
    return set_action(signal_number, action, old);
}

static sighandler_t set_handler(int signal_number, sighandler_t handler, int flags,
                                sighandler_t (*next)(int, sighandler_t))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    struct sigaction old;

    if (signal_number != hc_clock_signal || handler == SIG_ERR) {
        hc_host_uses_action(signal_number);

        sighandler_t previous = next(signal_number, handler);

        return previous == SIG_ERR ? SIG_ERR : hc_other_action_replaced(signal_number, previous);
    }
    if (!(flags & SA_NODEFER))
        sigaddset(&action.sa_mask, signal_number);
    return set_action(signal_number, &action, &old) < 0 ? SIG_ERR : old.sa_handler;
}

HC_WRAPPER sighandler_t signal(int signal_number, sighandler_t handler)
{
    return set_handler(signal_number, handler, SA_RESTART, hc_next()->signal);
}

HC_WRAPPER sighandler_t sysv_signal(int signal_number, sighandler_t handler)
{
    return set_handler(signal_number, handler, SA_RESETHAND | SA_NODEFER, hc_next()->sysv_signal);
}

/* Strict ISO C programs get signal() under the first of these names. */
HC_WRAPPER __typeof__(signal) __sysv_signal __THROW __attribute__((alias("sysv_signal")));
HC_WRAPPER __typeof__(signal) bsd_signal __THROW __attribute__((alias("signal")));
HC_WRAPPER __typeof__(signal) ssignal __THROW __attribute__((alias("signal")));

HC_WRAPPER int sigignore(int signal_number)
{
    return set_action(signal_number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

HC_WRAPPER sighandler_t sigset(int signal_number, sighandler_t handler)
{
    struct sigaction action = {.sa_handler = handler};
    struct sigaction old;
    sigset_t only;
    sigset_t old_mask;

    sigemptyset(&only);
    if (sigaddset(&only, signal_number) < 0 ||
        set_action(signal_number, handler == SIG_HOLD ? NULL : &action, &old) < 0 ||
        sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &only, &old_mask) < 0)
        return SIG_ERR;
    return sigismember(&old_mask, signal_number) ? SIG_HOLD : old.sa_handler;
}
