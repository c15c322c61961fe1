#include "library/wrap_actions.h"

#include "library/next.h"
#include "sampler/thread.h"

#include <errno.h>

/*
 * We choose whether a host's handler runs with our signal blocked, since most block everything and
 * would then go unsampled. These have a bit for each signal: whether we changed the host's choice.
 */
static _Atomic hc_signal_set overruled;
static _Atomic hc_signal_set opened_full_masks; /* those where the host blocks every signal */
static _Atomic bool alternate_stack_is_tight;

static void flip_our_signal(sigset_t *mask)
{
    if (sigismember(mask, HC_SIGNAL))
        sigdelset(mask, HC_SIGNAL);
    else
        sigaddset(mask, HC_SIGNAL);
}

static bool should_overrule(const struct sigaction *action)
{
    bool host_blocks = sigismember(&action->sa_mask, HC_SIGNAL);

    if (!hc_is_handler(action)) /* setting it again could discard a pending signal */
        return false;
    if (action->sa_flags & SA_ONSTACK && alternate_stack_is_tight)
        return !host_blocks;
    return host_blocks && !hc_host_signal_has_handler();
}

static void set_bit(_Atomic hc_signal_set *set, int signal_number, bool value)
{
    hc_signal_set bit = hc_signal_bit(signal_number);

    if (value != !!(*set & bit) && getpid() == hc_own_pid)
        *set ^= bit;
}

/* `changed` is what the kernel got in place of the host's action, or NULL. */
static void note_overruled(int signal_number, const struct sigaction *changed)
{
    set_bit(&overruled, signal_number, changed != NULL);
    set_bit(&opened_full_masks, signal_number,
            changed && hc_blocks_all_but_ours(hc_signal_set_of(&changed->sa_mask) |
                                              hc_signal_bit(signal_number)));
}

bool hc_full_handler_masks_are_opened(void)
{
    return opened_full_masks != 0;
}

static int set_other_action(int signal_number, const struct sigaction *action,
                            struct sigaction *old)
{
    bool overrules = action && should_overrule(action);
    struct sigaction changed;

    if (overrules) {
        changed = *action;
        flip_our_signal(&changed.sa_mask);
    }
    if (hc_libc.sigaction(signal_number, overrules ? &changed : action, old) < 0)
        return -1;
    if (old && overruled & hc_signal_bit(signal_number))
        flip_our_signal(&old->sa_mask);
    if (action)
        note_overruled(signal_number, overrules ? &changed : NULL);
    return 0;
}

static void reconsider_other_actions(void)
{
    int saved_errno = errno;
    struct sigaction action;

    for (int number = 1; number < NSIG; number++)
        if (number != HC_SIGNAL && set_other_action(number, NULL, &action) == 0 &&
            should_overrule(&action) != !!(overruled & hc_signal_bit(number)))
            set_other_action(number, &action, NULL);
    errno = saved_errno;
}

void hc_keep_out_of_onstack_handlers(void)
{
    if (!atomic_exchange(&alternate_stack_is_tight, true))
        reconsider_other_actions();
}

static int set_action(int signal_number, const struct sigaction *action, struct sigaction *old)
{
    if (!hc_host_signal_is_installed())
        return hc_next()->sigaction(signal_number, action, old);
    if (signal_number != HC_SIGNAL)
        return set_other_action(signal_number, action, old);

    bool had_handler = hc_host_signal_has_handler();
    hc_host_signal_set_action(action, old);
    if (had_handler != hc_host_signal_has_handler())
        reconsider_other_actions();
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

    if (signal_number != HC_SIGNAL || handler == SIG_ERR) {
        sighandler_t previous = next(signal_number, handler);

        if (previous != SIG_ERR)
            note_overruled(signal_number, NULL);
        return previous;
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
