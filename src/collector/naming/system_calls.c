#include "collector/naming/system_calls.h"

#include <glib.h>
#include <stdbool.h>

/* These do little but the system call, so an unnamed function under one is a helper. */
static const char *const thin_wrappers[] = {
    "accept",
    "accept4",
    "clock_nanosleep",
    "close",
    "connect",
    "copy_file_range",
    "creat",
    "epoll_pwait",
    "epoll_pwait2",
    "epoll_wait",
    "fallocate",
    "fcntl",
    "fdatasync",
    "fsync",
    "getrandom",
    "mq_timedreceive",
    "mq_timedsend",
    "msgrcv",
    "msgsnd",
    "msync",
    "open",
    "open_by_handle_at",
    "openat",
    "pause",
    "poll",
    "ppoll",
    "pread",
    "preadv",
    "preadv2",
    "pselect",
    "pwrite",
    "pwritev",
    "pwritev2",
    "read",
    "readv",
    "recv",
    "recvfrom",
    "recvmmsg",
    "recvmsg",
    "select",
    "send",
    "sendmmsg",
    "sendmsg",
    "sendto",
    "sigsuspend",
    "sigtimedwait",
    "splice",
    "sync_file_range",
    "tcdrain",
    "tee",
    "vmsplice",
    "wait4",
    "waitid",
    "write",
    "writev",
    NULL,
};

static bool is_helper(const char *name)
{
    return g_str_has_prefix(name, "__syscall_cancel") ||
           g_str_equal(name, "__internal_syscall_cancel");
}

size_t hc_system_call_helpers(hc_name_of_frame *name_of, const void *context)
{
    bool any_is_unnamed = false;
    const char *name;

    for (size_t i = 0; i <= HC_MOST_SYSTEM_CALL_HELPERS && (name = name_of(i, context)); i++) {
        if (g_str_has_prefix(name, "libc.so.6+0x"))
            any_is_unnamed = true;
        else if (!is_helper(name))
            return !any_is_unnamed || g_strv_contains(thin_wrappers, name) ? i : 0;
    }
    return 0;
}
