#include "target/clock/perf_event.h"

#include "target/base/libc.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdalign.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <sys/utsname.h>

enum { HELPER_STACK_BYTES = 2048 };

/*
 * Some releases of these kernels hang the whole machine when a clock event uses up its
 * PERF_EVENT_IOC_REFRESH count: they cancel its timer from that timer's own interrupt.
 */
bool hc_perf_event_can_fire_once(void)
{
    struct utsname kernel;

    return uname(&kernel) == 0 && strncmp(kernel.release, "6.16.", strlen("6.16.")) != 0 &&
           strncmp(kernel.release, "6.17.", strlen("6.17.")) != 0;
}

static bool arm(int event, struct hc_perf_request *request)
{
    struct f_owner_ex owner = {F_OWNER_TID, request->tid};

    *request->descriptor = event;
    return syscall(SYS_fcntl, event, F_SETOWN_EX, &owner) == 0 &&
           syscall(SYS_fcntl, event, F_SETSIG, request->signal_number) == 0 &&
           syscall(SYS_fcntl, event, F_SETFL, O_ASYNC) == 0 &&
           syscall(SYS_ioctl, event,
                   request->fires_once ? PERF_EVENT_IOC_REFRESH : PERF_EVENT_IOC_ENABLE,
                   request->fires_once) == 0;
}

static void open_event(struct hc_perf_request *request)
{
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = request->period_ns,
        .disabled = true,
        .exclude_kernel = true, /* a signal from inside a system call would cut sleeps short */
        .exclude_hv = true,
    };
    int event =
        (int)syscall(SYS_perf_event_open, &attributes, request->tid, -1, -1, PERF_FLAG_FD_CLOEXEC);

    if (event < 0) {
        request->error = errno;
        return;
    }

    void *page = (void *)syscall(SYS_mmap, NULL, getpagesize(), PROT_READ, MAP_SHARED, event, 0);
    request->error = page != MAP_FAILED && arm(event, request) ? 0 : errno;
    if (!request->error)
        request->page = page;
    else if (page != MAP_FAILED)
        hc_perf_event_close(page);
    syscall(SYS_close, event); /* close() is a cancellation point */
}

static int open_event_in_own_table(void *argument)
{
    struct hc_perf_request *request = argument;

    if (syscall(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) == 0)
        open_event(request);
    else
        request->error = errno;
    return 0;
}

/*
 * Even a moment's use of a descriptor would race with the host's other threads, which may expect
 * that number, or close it and reuse it. So a short-lived task with a table of its own opens the
 * event. The caller is suspended meanwhile, and lends it some stack and its errno.
 */
static void open_event_aside(struct hc_perf_request *request)
{
    const int as_a_thread =
        CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM;
    alignas(16) char stack[HELPER_STACK_BYTES];

    if (clone(open_event_in_own_table, stack + sizeof stack, as_a_thread | CLONE_VFORK, request) <
        0)
        request->error = errno;
}

void *hc_perf_event_open(struct hc_perf_request *request)
{
    hc_signal_set mask = hc_change_mask(SIG_SETMASK, HC_ALL_SIGNALS);

    if (__libc_single_threaded)
        open_event(request);
    if (!__libc_single_threaded || request->error == EMFILE)
        open_event_aside(request);
    hc_change_mask(SIG_SETMASK, mask);
    return request->page;
}

void hc_perf_event_close(void *page)
{
    syscall(SYS_munmap, page, getpagesize());
}
