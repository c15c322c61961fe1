#include "target/signals/other_actions.h"

#include "target/sampler/host_signal.h"
#include "target/signals/tight_stack.h"

#include <errno.h>

typedef void (*full_handler)(int, siginfo_t *, void *);

/* How the kernel's action differs from the host's. */
enum {
    FLIPS_OUR_SIGNAL = 1, /* most handlers block everything, and would then go unsampled */
    ENTERS_THROUGH_US = 2,
    ADDS_SIGINFO = 4,
};

static _Atomic unsigned char changes_made[NSIG];
static _Atomic full_handler host_handlers[NSIG]; /* of those that enter through us */
static _Atomic hc_signal_set opened_full_masks;  /* those where the host blocks every signal */
static _Atomic bool alternate_stack_is_tight;

/* It ends in a tail call, and so leaves no frame of ours on the host's small stack. */
static void enter_handler(int signal_number, siginfo_t *info, void *context)
{
    struct hc_thread_state *thread = hc_this_thread;
    hc_signal_set mask_before = hc_signal_set_of(&((ucontext_t *)context)->uc_sigmask);
    bool host_blocks = !(changes_made[signal_number] & FLIPS_OUR_SIGNAL);
    int saved_errno = errno;

    if (thread && thread->clock.kind != HC_CLOCK_OFF &&
        !(mask_before & hc_signal_bit(hc_clock_signal)) &&
        !(host_blocks && hc_host_signal_has_handler()) && getpid() == hc_own_pid)
        hc_let_samples_into_handler(thread);
    errno = saved_errno;
    host_handlers[signal_number](signal_number, info, context);
}

static unsigned changes_for(const struct sigaction *action)
{
    bool host_blocks = sigismember(&action->sa_mask, hc_clock_signal);

    if (!hc_is_handler(action)) /* setting it again could discard a pending signal */
        return 0;
    if (action->sa_flags & SA_ONSTACK && alternate_stack_is_tight)
        return ENTERS_THROUGH_US | (host_blocks ? 0 : FLIPS_OUR_SIGNAL) |
               (action->sa_flags & SA_SIGINFO ? 0 : ADDS_SIGINFO);
    return host_blocks && !hc_host_signal_has_handler() ? FLIPS_OUR_SIGNAL : 0;
}

/* Makes the changes to the mask and the flags, or undoes them. */
static void toggle(struct sigaction *action, unsigned changes)
{
    if (changes & FLIPS_OUR_SIGNAL)
        hc_store_signal_set(&action->sa_mask,
                            hc_signal_set_of(&action->sa_mask) ^ hc_signal_bit(hc_clock_signal));
    if (changes & ADDS_SIGINFO)
        action->sa_flags ^= SA_SIGINFO;
}

/* A child of vfork() shares our memory but not our actions, so it must not change our notes. */
static void note_changes(int signal_number, unsigned changes, bool opens_full_mask)
{
    hc_signal_set bit = hc_signal_bit(signal_number);

    if ((!changes && !changes_made[signal_number]) || getpid() != hc_own_pid)
        return;
    changes_made[signal_number] = changes;
    if (opens_full_mask)
        opened_full_masks |= bit;
    else
        opened_full_masks &= ~bit;
}

static int set_with_changes(int signal_number, const struct sigaction *action, unsigned changes,
                            struct sigaction *old)
{
    full_handler old_handler = host_handlers[signal_number];
    struct sigaction real = action ? *action : (struct sigaction){0};
    hc_signal_set blocked = hc_signal_set_of(&real.sa_mask) | hc_signal_bit(signal_number);

    toggle(&real, changes);
    if (changes & ENTERS_THROUGH_US) {
        host_handlers[signal_number] = real.sa_sigaction;
        real.sa_sigaction = enter_handler;
    }
    if (hc_libc.sigaction(signal_number, action ? &real : NULL, old) < 0)
        return -1;
    if (old)
        toggle(old, changes_made[signal_number]);
    if (old && old->sa_sigaction == enter_handler)
        old->sa_sigaction = old_handler;
    if (action)
        note_changes(signal_number, changes,
                     changes && hc_blocks_all_but_ours(blocked ^ hc_signal_bit(hc_clock_signal)));
    return 0;
}

int hc_other_action_set(int signal_number, const struct sigaction *action, struct sigaction *old)
{
    if (signal_number < 1 || signal_number >= NSIG)
        return hc_libc.sigaction(signal_number, action, old);

    unsigned changes = action ? changes_for(action) : 0;
    if (changes && getpid() != hc_own_pid) /* it is not sampled */
        changes = 0;
    return set_with_changes(signal_number, action, changes, old);
}

sighandler_t hc_other_action_replaced(int signal_number, sighandler_t previous)
{
    struct sigaction action = {.sa_handler = previous};

    note_changes(signal_number, 0, false);
    if (action.sa_sigaction == enter_handler)
        action.sa_sigaction = host_handlers[signal_number];
    return action.sa_handler;
}

static void set_all_again(bool adapts)
{
    int saved_errno = errno;
    struct sigaction action;

    for (int number = 1; number < NSIG; number++) {
        if (number == hc_clock_signal || number == hc_spare_signal ||
            set_with_changes(number, NULL, 0, &action) < 0)
            continue;

        unsigned changes = adapts ? changes_for(&action) : 0;
        if (changes != changes_made[number])
            set_with_changes(number, &action, changes, NULL);
    }
    errno = saved_errno;
}

void hc_other_actions_adapt(void)
{
    set_all_again(true);
}

void hc_other_actions_restore(void)
{
    set_all_again(false);
}

void hc_other_actions_expect_tight_stack(void)
{
    if (!atomic_exchange(&alternate_stack_is_tight, true))
        hc_other_actions_adapt();
}

bool hc_full_handler_masks_are_opened(void)
{
    return opened_full_masks != 0;
}
