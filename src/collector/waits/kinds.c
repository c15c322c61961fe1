#include "collector/waits/kinds.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>

enum hc_wait_kind hc_kind_of_state(char state)
{
    return state == 'D' ? HC_WAIT_DISK : HC_WAIT_OTHER;
}

static enum hc_wait_kind kind_of_descriptor(const struct hc_thread_files *files, int descriptor)
{
    char path[64];
    struct statx status;

    snprintf(path, sizeof path, "/proc/%d/task/%d/fd/%d", files->pid, files->tid, descriptor);
    /* The thread may be waiting for the very server that a fresh answer would come from. */
    if (statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_TYPE, &status) < 0)
        return HC_WAIT_OTHER;
    if (S_ISSOCK(status.stx_mode) || S_ISFIFO(status.stx_mode))
        return HC_WAIT_NETWORK;
    /* The likes of an eventfd have no type. */
    return S_ISREG(status.stx_mode) || S_ISBLK(status.stx_mode) ? HC_WAIT_DISK : HC_WAIT_OTHER;
}

static enum hc_wait_kind kind_of_watching(uintptr_t descriptors)
{
    return (unsigned)descriptors == 0 ? HC_WAIT_SLEEP : HC_WAIT_NETWORK;
}

enum hc_wait_kind hc_kind_of_call(const struct hc_thread_files *files,
                                  const struct hc_blocked_call *call)
{
    struct hc_thread_status status;

    switch (call->number) {
    case SYS_futex:
    case SYS_futex_waitv:
    case SYS_flock:
    case SYS_fcntl:
    case SYS_semop:
    case SYS_semtimedop:
        return HC_WAIT_LOCK;
#ifdef SYS_poll /* newer processors lack the oldest calls */
    case SYS_poll:
#endif
    case SYS_ppoll:
        return kind_of_watching(call->arguments[1]);
#ifdef SYS_select
    case SYS_select:
#endif
    case SYS_pselect6:
        return kind_of_watching(call->arguments[0]);
#ifdef SYS_pause
    case SYS_pause:
#endif
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
        return HC_WAIT_SLEEP;
#ifdef SYS_vfork
    case SYS_vfork:
#endif
    case SYS_clone:
    case SYS_clone3:
    case SYS_wait4:
    case SYS_waitid:
        return HC_WAIT_CHILD;
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
    case SYS_epoll_pwait2:
    case SYS_accept:
    case SYS_accept4:
    case SYS_connect:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_recvmmsg:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg:
    case SYS_splice:
    case SYS_tee:
    case SYS_msgrcv:
    case SYS_msgsnd:
    case SYS_mq_timedreceive:
    case SYS_mq_timedsend:
        return HC_WAIT_NETWORK;
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_sync:
    case SYS_syncfs:
    case SYS_msync:
    case SYS_io_getevents:
        return HC_WAIT_DISK;
    case SYS_read:
    case SYS_readv:
    case SYS_pread64:
    case SYS_preadv:
    case SYS_preadv2:
    case SYS_write:
    case SYS_writev:
    case SYS_pwrite64:
    case SYS_pwritev:
    case SYS_pwritev2:
    case SYS_sendfile:
        return kind_of_descriptor(files, (int)call->arguments[0]);
    default:
        return hc_read_thread_status(files, &status) ? hc_kind_of_state(status.state)
                                                     : HC_WAIT_OTHER;
    }
}
