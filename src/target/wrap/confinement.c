/*
 * confinement.c - stops the clock of a thread that forbids itself system calls, as a clock signal
 * makes some. No child or new program inherits syscall user dispatch, and strict seccomp allows
 * neither.
 *
 * The wrappers name the variadic arguments, which both processors pass in the same places. So they
 * can end in a tail call, which keeps them out of stacks and lets a raw vfork return twice.
 */
#include "target/base/sender.h"
#include "target/common/next.h"
#include "target/sampler/thread.h"
#include "target/wrap/mlockall.h"

#include <errno.h>
#include <linux/seccomp.h>

enum { ARGUMENTS = 5 };

enum confinement { OTHER_REQUEST, STRICT_SECCOMP, DISPATCH_ON, DISPATCH_OFF };

static enum confinement request_of(long number, long operation, long mode)
{
    if (number == SYS_seccomp && (int)operation == SECCOMP_SET_MODE_STRICT)
        return STRICT_SECCOMP;
    if (number == SYS_prctl && (int)operation == PR_SET_SECCOMP && mode == SECCOMP_MODE_STRICT)
        return STRICT_SECCOMP;
    if (number == SYS_prctl && (int)operation == PR_SET_SYSCALL_USER_DISPATCH)
        return mode == PR_SYS_DISPATCH_OFF ? DISPATCH_OFF : DISPATCH_ON;
    return OTHER_REQUEST;
}

static void forbid_clock(struct hc_thread_state *thread, bool is_forbidden)
{
    thread->clock.is_forbidden = is_forbidden;
    hc_clock_update(&thread->clock);
}

static long pass_on(long number, const long arguments[ARGUMENTS])
{
    return hc_next()->syscall(number, arguments[0], arguments[1], arguments[2], arguments[3],
                              arguments[4]);
}

/* All is done beforehand: once the request is granted, we may make no call of our own. */
static long confine(struct hc_thread_state *thread, enum confinement request, long number,
                    const long arguments[ARGUMENTS])
{
    int saved_errno = errno;

    forbid_clock(thread, true);
    hc_send_note_once(HC_NOTE_CONFINED, 0);

    /* Even a signal that the host ignores would run our handler. */
    hc_signal_set mask =
        hc_change_mask(SIG_BLOCK, request == STRICT_SECCOMP ? hc_signal_bit(hc_clock_signal) : 0);
    errno = saved_errno;

    long result = pass_on(number, arguments);
    if (result < 0) {
        saved_errno = errno;
        hc_change_mask(SIG_SETMASK, mask);
        forbid_clock(thread, false);
        errno = saved_errno;
    }
    return result;
}

static long release(struct hc_thread_state *thread, long number, const long arguments[ARGUMENTS])
{
    long result = pass_on(number, arguments);
    int saved_errno = errno;

    if (result == 0 && getpid() == hc_own_pid)
        forbid_clock(thread, false);
    errno = saved_errno;
    return result;
}

/* Not inlined, as its array would rule out the wrappers' tail calls. */
__attribute__((noinline)) static long meet_request(long number, long first, long second, long third,
                                                   long fourth, long fifth)
{
    const long arguments[ARGUMENTS] = {first, second, third, fourth, fifth};
    enum confinement request = request_of(number, first, second);
    struct hc_thread_state *thread = hc_this_thread;

    if (thread && request == DISPATCH_OFF)
        return release(thread, number, arguments);
    if (thread && !thread->clock.is_forbidden && getpid() == hc_own_pid)
        return confine(thread, request, number, arguments);
    return pass_on(number, arguments);
}

HC_WRAPPER long hc_wrap_syscall(long number, long first, long second, long third, long fourth,
                                long fifth, long sixth) __asm__("syscall");
HC_WRAPPER int hc_wrap_prctl(int option, long second, long third, long fourth,
                             long fifth) __asm__("prctl");

long hc_wrap_syscall(long number, long first, long second, long third, long fourth, long fifth,
                     long sixth)
{
    if (number == SYS_mlockall)
        return hc_lock_all_memory((int)first);
    if (request_of(number, first, second) != OTHER_REQUEST)
        return meet_request(number, first, second, third, fourth, fifth);
    return hc_next()->syscall(number, first, second, third, fourth, fifth, sixth);
}

int hc_wrap_prctl(int option, long second, long third, long fourth, long fifth)
{
    if (request_of(SYS_prctl, option, second) != OTHER_REQUEST)
        return (int)meet_request(SYS_prctl, option, second, third, fourth, fifth);
    return hc_next()->prctl(option, second, third, fourth, fifth);
}
