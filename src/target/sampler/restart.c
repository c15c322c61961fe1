#include "target/sampler/restart.h"

#include "base/prefetch.h"
#include "stacks/arch/arch.h"
#include "target/base/libc.h"
#include "target/clock/clock.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

static bool next_signal_interrupts(const ucontext_t *context)
{
    hc_signal_set due = hc_pending_signals() & ~hc_signal_set_of(&context->uc_sigmask);
    struct sigaction action;

    for (int number = 1; number < NSIG; number++)
        if (due & hc_signal_bit(number) && number != hc_clock_signal &&
            hc_libc.sigaction(number, NULL, &action) == 0 && hc_is_handler(&action))
            return !(action.sa_flags & SA_RESTART);
    return false;
}

static bool descriptor_would_sleep(long descriptor, short event, long message_flags)
{
    struct pollfd wanted = {.fd = (int)descriptor, .events = event};

    return !(message_flags & MSG_DONTWAIT) &&
           !(syscall(SYS_fcntl, descriptor, F_GETFL) & O_NONBLOCK) &&
           syscall(SYS_ppoll, &wanted, 1, &(struct timespec){0}, NULL, 0) == 0;
}

static bool is_fifo(long folder, long path)
{
    struct stat status;

    return syscall(SYS_newfstatat, folder, path, &status, 0) == 0 && S_ISFIFO(status.st_mode);
}

/* A call that is only about to be made must not get an EINTR that the kernel would never give. */
static bool would_sleep(const struct hc_system_call *call)
{
    const long *arguments = call->arguments;

    switch (call->number) {
    case SYS_read:
    case SYS_readv:
    case SYS_accept:
    case SYS_accept4:
        return descriptor_would_sleep(arguments[0], POLLIN, 0);
    case SYS_recvfrom:
    case SYS_recvmmsg:
        return descriptor_would_sleep(arguments[0], POLLIN, arguments[3]);
    case SYS_recvmsg:
        return descriptor_would_sleep(arguments[0], POLLIN, arguments[2]);
    case SYS_write:
    case SYS_writev:
    case SYS_connect:
        return descriptor_would_sleep(arguments[0], POLLOUT, 0);
    case SYS_sendto:
        return descriptor_would_sleep(arguments[0], POLLOUT, arguments[3]);
    case SYS_sendmsg:
        return descriptor_would_sleep(arguments[0], POLLOUT, arguments[2]);
    case SYS_openat:
        return !(arguments[2] & O_NONBLOCK) && is_fifo(arguments[0], arguments[1]);
    case SYS_wait4:
        return !(arguments[2] & WNOHANG);
    case SYS_waitid:
        return !(arguments[3] & WNOHANG);
    case SYS_flock:
        return !(arguments[1] & (LOCK_NB | LOCK_UN));
    case SYS_fcntl:
        return (int)arguments[1] == F_SETLKW || (int)arguments[1] == F_OFD_SETLKW;
    case SYS_futex:
        return ((int)arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAIT ||
               ((int)arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET;
    default:
        return false;
    }
}

HC_HOT void hc_undo_wrong_restart(ucontext_t *context)
{
    struct hc_system_call call;

    if (hc_context_repeats_call(context, &call) && next_signal_interrupts(context) &&
        would_sleep(&call))
        hc_context_interrupt_call(context);
}
