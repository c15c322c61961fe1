/* wrap_masks.c - keeps our signal unblocked, while the host reads back the mask that it set. */
#include "library/next.h"
#include "sampler/thread.h"

#include <errno.h>

static hc_signal_set mask_after(int how, hc_signal_set old, hc_signal_set set)
{
    return how == SIG_BLOCK ? old | set : how == SIG_UNBLOCK ? old & ~set : set;
}

/* The signals that are really blocked when a host asks: glibc keeps some real-time ones back. */
static hc_signal_set possible_companions(void)
{
    return (hc_signal_bit(__SIGRTMIN) - 1) &
           ~(hc_signal_bit(SIGKILL) | hc_signal_bit(SIGSTOP) | hc_signal_bit(HC_SIGNAL));
}

static bool mentions_ours(const sigset_t *set)
{
    return set && sigismember(set, HC_SIGNAL);
}

static int change_host_mask(struct hc_thread *thread, int how, const sigset_t *set, sigset_t *old)
{
    const hc_signal_set ours = hc_signal_bit(HC_SIGNAL);
    struct hc_host_view *view = &thread->host;
    struct hc_host_view before = {.blocks = view->blocks, .blocked_with = view->blocked_with};
    hc_signal_set asked = hc_signal_set_of(set);
    sigset_t real_set = {0};
    sigset_t real_old;

    hc_store_signal_set(&real_set, asked);
    /* A really pending signal may arrive during the call, and must find that it is to be held. */
    if (how != SIG_UNBLOCK && asked & ours) {
        sigdelset(&real_set, HC_SIGNAL);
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
    hc_signal_set new_mask = mask_after(how, old_mask | (was_blocked ? ours : 0), asked);
    view->blocked_with =
        (was_blocked ? before.blocked_with : ~old_mask) & new_mask & possible_companions();
    /* Blocked only for real, as in its own handler, it will be unblocked only for real. */
    view->blocks = new_mask & ours && (was_blocked || asked & ours);

    if (old)
        hc_store_signal_set(old, old_mask | (was_blocked ? ours : 0));
    if (view->is_handed_over)
        hc_host_signal_take_back(thread);
    if (!view->blocks)
        hc_host_signal_release(thread);
    return 0;
}

static int change_mask(int how, const sigset_t *set, sigset_t *old)
{
    struct hc_thread *thread = hc_this_thread;

    if (!thread || (!thread->host.blocks && !mentions_ours(set)))
        return hc_next()->pthread_sigmask(how, set, old);

    int saved_errno = errno;
    sigset_t nothing = {0};
    int error = 0;
    if (getpid() == hc_own_pid) {
        error = change_host_mask(thread, set ? how : SIG_BLOCK, set ? set : &nothing, old);
    } else {
        /* A child of vfork() shares our memory, and is about to exec with the mask that it sets. */
        error = hc_libc.pthread_sigmask(how, set, old);
        if (!error && old && hc_host_view_blocks(&thread->host, hc_signal_set_of(old)))
            sigaddset(old, HC_SIGNAL);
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

HC_WRAPPER int sigpending(sigset_t *set)
{
    struct hc_thread *thread = hc_this_thread;
    int result = hc_next()->sigpending(set);

    if (result == 0 && thread && hc_host_signal_is_held(thread))
        sigaddset(set, HC_SIGNAL);
    return result;
}
