#include "target/threads/freeze.h"

#include "base/futex.h"
#include "target/sampler/thread.h"

#include <errno.h>

/* glibc's signal for setuid(), which no thread can block, handle or wait for through libc. */
enum { HOLD_SIGNAL = __SIGRTMIN + 1, HOLD_AFTER_REPORT_MS = 250 };

struct kernel_sigaction {
    void (*handler)(int);
    unsigned long flags;
    void (*restorer)(void);
    hc_signal_set mask;
};

static _Atomic uint32_t threads_are_held; /* a futex */
static struct kernel_sigaction glibcs_action;

/* The process is normally gone before this returns; if not, exit() may need the thread's locks. */
static void stay_held(int signal_number)
{
    int saved_errno = errno;

    (void)signal_number;
    while (threads_are_held)
        hc_futex_wait(&threads_are_held, true, HC_FOREVER);
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = HOLD_AFTER_REPORT_MS * 1000000L}, NULL);
    errno = saved_errno;
}

static void swap_hold_action(const struct kernel_sigaction *action, struct kernel_sigaction *old)
{
    syscall(SYS_rt_sigaction, HOLD_SIGNAL, action, old, sizeof(hc_signal_set));
}

static void hold_other_threads(void)
{
    struct kernel_sigaction action = glibcs_action;
    siginfo_t info = {.si_code = SI_QUEUE}; /* which glibc's handler ignores, if it comes late */

    action.handler = stay_held;
    action.mask = HC_ALL_SIGNALS;
    threads_are_held = true;
    swap_hold_action(&action, NULL);
    for (struct hc_thread_state *thread = hc_all_threads; thread; thread = thread->next)
        if (thread->is_live && thread != hc_this_thread && !thread->clock.is_forbidden)
            syscall(SYS_rt_tgsigqueueinfo, hc_own_pid, thread->identity.tid, HOLD_SIGNAL, &info);
}

hc_signal_set hc_freeze_host(void)
{
    hc_signal_set mask = hc_change_mask(SIG_SETMASK, HC_ALL_SIGNALS);

    swap_hold_action(NULL, &glibcs_action);
    if (glibcs_action.flags & SA_SIGINFO) /* it is installed with the first thread */
        hold_other_threads();
    return mask;
}

void hc_unfreeze_host(hc_signal_set mask)
{
    if (atomic_exchange(&threads_are_held, false)) {
        swap_hold_action(&glibcs_action, NULL);
        hc_futex_wake_all(&threads_are_held);
    }
    while (hc_discard_signal(~mask))
        continue;
    hc_change_mask(SIG_SETMASK, mask);
}
