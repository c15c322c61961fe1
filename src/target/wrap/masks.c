#include "target/wrap/masks.h"

#include "target/common/next.h"
#include "target/sampler/host_signal.h"
#include "target/signals/other_actions.h"
#include "target/signals/signal_choice.h"

#include <errno.h>

static hc_signal_set mask_after(int how, hc_signal_set old, hc_signal_set set)
{
    return how == SIG_BLOCK ? old | set : how == SIG_UNBLOCK ? old & ~set : set;
}

static bool mentions_ours(const sigset_t *set)
{
    return set && sigismember(set, hc_clock_signal);
}

/* Such a mask, when the host did not ask for it, is a handler's that we opened for our signal. */
static bool is_opened_handler_mask(const struct hc_host_view *view, hc_signal_set real_mask)
{
    return hc_full_handler_masks_are_opened() && hc_blocks_all_but_ours(real_mask) &&
           !view->blocks_all_but_ours;
}

static int change_host_mask(struct hc_thread_state *thread, int how, const sigset_t *set,
                            sigset_t *old)
{
    const hc_signal_set ours = hc_signal_bit(hc_clock_signal);
    struct hc_host_view *view = &thread->host;
    struct hc_host_view before = {.blocks = view->blocks, .blocked_with = view->blocked_with};
    hc_signal_set asked = hc_signal_set_of(set);
    sigset_t real_set = {0};
    sigset_t real_old;

    hc_store_signal_set(&real_set, asked);
    /* A really pending signal may arrive during the call, and must find that it is to be held. */
    if (how != SIG_UNBLOCK && asked & ours) {
        sigdelset(&real_set, hc_clock_signal);
        view->blocked_with = 0;
        view->blocks = true;
    }

    int error = hc_libc.pthread_sigmask(how, &real_set, &real_old);
    if (error) {
        view->blocks = before.blocks;
        view->blocked_with = before.blocked_with;
        return error;
    }

    hc_signal_set old_mask = hc_signal_set_of(&real_old);
    bool was_blocked = hc_host_view_blocks(&before, old_mask);
    if (!was_blocked && is_opened_handler_mask(view, old_mask)) {
        was_blocked = true;
        before.blocked_with = old_mask;
    }

    hc_signal_set new_mask = mask_after(how, old_mask | (was_blocked ? ours : 0), asked);
    view->blocked_with =
        (was_blocked ? before.blocked_with : ~old_mask) & new_mask & hc_possible_companions();
    /* Blocked only for real, as in its own handler, it will be unblocked only for real. */
    view->blocks = new_mask & ours && (was_blocked || asked & ours);
    view->blocks_all_but_ours = hc_blocks_all_but_ours(new_mask);

    if (old)
        hc_store_signal_set(old, old_mask | (was_blocked ? ours : 0));
    if (view->is_handed_over)
        hc_host_signal_take_back(thread);
    if (!view->blocks)
        hc_host_signal_release(thread);
    return 0;
}

void hc_make_mask_real_in_child(struct hc_thread_state *thread)
{
    pid_t pid = getpid();

    if (thread->host.child_with_real_mask != pid &&
        hc_host_view_blocks(&thread->host, hc_change_mask(SIG_BLOCK, 0)))
        hc_change_mask(SIG_BLOCK, hc_signal_bit(hc_clock_signal));
    thread->host.child_with_real_mask = pid;
}

static bool concerns_us(const struct hc_host_view *view, const sigset_t *set)
{
    return view->blocks || view->is_handed_over || mentions_ours(set) ||
           hc_full_handler_masks_are_opened();
}

static int change_mask(int how, const sigset_t *set, sigset_t *old)
{
    struct hc_thread_state *thread = hc_this_thread;

    if (!thread || !concerns_us(&thread->host, set))
        return hc_next()->pthread_sigmask(how, set, old);

    int saved_errno = errno;
    sigset_t nothing = {0};
    int error = 0;
    if (getpid() == hc_own_pid) {
        error = change_host_mask(thread, set ? how : SIG_BLOCK, set ? set : &nothing, old);
        hc_host_changed_mask();
    } else {
        hc_make_mask_real_in_child(thread);
        error = hc_libc.pthread_sigmask(how, set, old);
    }
    errno = saved_errno;
    return error;
}

HC_WRAPPER int pthread_sigmask(int how, const sigset_t *restrict set, sigset_t *restrict old)
{
    return change_mask(how, set, old);
}

HC_WRAPPER int sigprocmask(int how, const sigset_t *restrict set, sigset_t *restrict old)
{
    int error = change_mask(how, set, old);

    if (error)
        errno = error;
    return error ? -1 : 0;
}

static int change_one(int how, int signal_number)
{
    sigset_t only;

    sigemptyset(&only);
    return sigaddset(&only, signal_number) < 0 ? -1 : sigprocmask(how, &only, NULL);
}

HC_WRAPPER int sighold(int signal_number)
{
    return change_one(SIG_BLOCK, signal_number);
}

HC_WRAPPER int sigrelse(int signal_number)
{
    return change_one(SIG_UNBLOCK, signal_number);
}

HC_WRAPPER int sigpending(sigset_t *set)
{
    struct hc_thread_state *thread = hc_this_thread;
    int result = hc_next()->sigpending(set);

    if (result == 0 && thread && hc_host_signal_is_held(thread))
        sigaddset(set, hc_clock_signal);
    return result;
}
