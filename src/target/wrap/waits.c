/* waits.c - the calls in which a host waits for a signal that it otherwise keeps blocked. */
#include "target/common/next.h"
#include "target/sampler/host_signal.h"
#include "target/signals/signal_choice.h"

#include <errno.h>

void __chk_fail(void) __attribute__((noreturn));

static struct hc_thread_state *hand_over(struct hc_thread_state *thread)
{
    int saved_errno = errno;

    if (!thread || getpid() != hc_own_pid)
        return NULL;
    hc_host_signal_hand_over(thread);
    errno = saved_errno;
    return thread;
}

static int take_back(struct hc_thread_state *thread, int result)
{
    int saved_errno = errno;

    if (thread)
        hc_host_signal_take_back(thread);
    errno = saved_errno;
    return result;
}

/* Only the kernel can unblock a signal and wait in one step, so it must have the signal. */
static struct hc_thread_state *begin_wait(const sigset_t *mask)
{
    struct hc_thread_state *thread = hc_this_thread;

    if (!thread || !mask)
        return NULL;
    thread->host.clock_ended_wait = false;

    bool lets_in = thread->host.blocks && !sigismember(mask, hc_clock_signal);
    return lets_in && hc_host_signal_has_handler() ? hand_over(thread) : NULL;
}

/*
 * A clock signal that is delivered ahead of the signal that ended the wait puts the old mask back
 * as it returns. The host's handler has yet to run, then.
 */
static int end_wait(struct hc_thread_state *handed_over, const sigset_t *mask, int result)
{
    struct hc_thread_state *thread = hc_this_thread;

    if (mask && result < 0 && errno == EINTR && thread && thread->host.clock_ended_wait)
        hc_change_mask(SIG_SETMASK, hc_change_mask(SIG_SETMASK, hc_signal_set_of(mask)));
    return take_back(handed_over, result);
}

HC_WRAPPER int sigsuspend(const sigset_t *mask)
{
    struct hc_thread_state *thread = begin_wait(mask);

    return end_wait(thread, mask, hc_next()->sigsuspend(mask));
}

HC_WRAPPER int ppoll(struct pollfd *descriptors, nfds_t count, const struct timespec *limit,
                     const sigset_t *mask)
{
    struct hc_thread_state *thread = begin_wait(mask);

    return end_wait(thread, mask, hc_next()->ppoll(descriptors, count, limit, mask));
}

/* What _FORTIFY_SOURCE turns ppoll() into. */
HC_WRAPPER int __ppoll_chk(struct pollfd *descriptors, nfds_t count, const struct timespec *limit,
                           const sigset_t *mask, size_t bytes)
{
    if (bytes / sizeof *descriptors < count)
        __chk_fail();
    return ppoll(descriptors, count, limit, mask);
}

HC_WRAPPER int pselect(int count, fd_set *restrict readable, fd_set *restrict writable,
                       fd_set *restrict exceptional, const struct timespec *restrict limit,
                       const sigset_t *restrict mask)
{
    struct hc_thread_state *thread = begin_wait(mask);

    return end_wait(thread, mask,
                    hc_next()->pselect(count, readable, writable, exceptional, limit, mask));
}

HC_WRAPPER int epoll_pwait(int epoll, struct epoll_event *events, int capacity, int milliseconds,
                           const sigset_t *mask)
{
    struct hc_thread_state *thread = begin_wait(mask);

    return end_wait(thread, mask,
                    hc_next()->epoll_pwait(epoll, events, capacity, milliseconds, mask));
}

HC_WRAPPER int epoll_pwait2(int epoll, struct epoll_event *events, int capacity,
                            const struct timespec *limit, const sigset_t *mask)
{
    struct hc_thread_state *thread = begin_wait(mask);

    return end_wait(thread, mask, hc_next()->epoll_pwait2(epoll, events, capacity, limit, mask));
}

static int wait_for_signal(const sigset_t *set, siginfo_t *out, const struct timespec *limit)
{
    hc_host_awaits_signals(hc_signal_set_of(set));

    struct hc_thread_state *thread =
        sigismember(set, hc_clock_signal) ? hand_over(hc_this_thread) : NULL;
    siginfo_t info;
    int result = 0;

    if (!thread)
        return hc_next()->sigtimedwait(set, out, limit);
    do
        result = hc_libc.sigtimedwait(set, &info, limit);
    while (result == hc_clock_signal && !hc_host_signal_claim(thread, &info));
    if (result > 0 && out)
        *out = info;
    return take_back(thread, result);
}

HC_WRAPPER int sigtimedwait(const sigset_t *restrict set, siginfo_t *restrict info,
                            const struct timespec *restrict limit)
{
    return wait_for_signal(set, info, limit);
}

HC_WRAPPER int sigwaitinfo(const sigset_t *restrict set, siginfo_t *restrict info)
{
    return wait_for_signal(set, info, NULL);
}

HC_WRAPPER int sigwait(const sigset_t *restrict set, int *restrict signal_number)
{
    int result = 0;

    do
        result = wait_for_signal(set, NULL, NULL);
    while (result < 0 && errno == EINTR);
    if (result < 0)
        return errno;
    *signal_number = result;
    return 0;
}

HC_WRAPPER int signalfd(int descriptor, const sigset_t *set, int flags)
{
    int result = hc_next()->signalfd(descriptor, set, flags);

    if (result < 0)
        return result;
    hc_host_reads_signals(hc_signal_set_of(set));
    if (hc_this_thread && sigismember(set, hc_clock_signal))
        hc_host_signal_release(hc_this_thread);
    return result;
}
