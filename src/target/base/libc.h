/* libc.h - the functions that our wrappers stand in front of, and raw access to signal masks. */
#pragma once

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

/* Handlers may use thread-local storage only in this model: the others can allocate. */
#define HC_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

// clang-format off
#define HC_WRAPPED_FUNCTIONS(EACH) \
    EACH(_exit) EACH(epoll_pwait) EACH(epoll_pwait2) EACH(execve) EACH(execveat) EACH(execvpe) \
    EACH(fexecve) EACH(posix_spawn) EACH(posix_spawnp) EACH(ppoll) EACH(pselect) \
    EACH(pthread_create) EACH(pthread_sigmask) EACH(sigaction) EACH(sigaltstack) EACH(signal) \
    EACH(signalfd) EACH(sigpending) EACH(sigsuspend) EACH(sigtimedwait) EACH(sysv_signal) \
    EACH(thrd_create) EACH(_Fork) EACH(prctl) EACH(syscall)
// clang-format on

#define HC_DECLARE_POINTER(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)

struct hc_libc {
    HC_WRAPPED_FUNCTIONS(HC_DECLARE_POINTER)
};

/* Filled before the handler is installed. Wrappers can run earlier, and go through hc_next(). */
extern struct hc_libc hc_libc;

/* The kernel's signal set: the first word of glibc's. */
typedef uint64_t hc_signal_set;

#define HC_ALL_SIGNALS UINT64_MAX

static inline hc_signal_set hc_signal_bit(int signal_number)
{
    return 1ULL << (signal_number - 1);
}

static inline hc_signal_set hc_signal_set_of(const sigset_t *set)
{
    return set->__val[0];
}

/* As the kernel does, this leaves the rest of `set` alone: some callers' sets are no larger. */
static inline void hc_store_signal_set(sigset_t *set, hc_signal_set signals)
{
    set->__val[0] = signals;
}

/* Changes the real mask, and returns the old one. */
static inline hc_signal_set hc_change_mask(int how, hc_signal_set set)
{
    hc_signal_set old = 0;

    syscall(SYS_rt_sigprocmask, how, &set, &old, sizeof set);
    return old;
}

/* The signals that are really pending and really blocked. */
static inline hc_signal_set hc_pending_signals(void)
{
    hc_signal_set pending = 0;

    syscall(SYS_rt_sigpending, &pending, sizeof pending);
    return pending;
}

/* Takes one pending signal of the set from the kernel. False if there is none. */
static inline bool hc_discard_signal(hc_signal_set set)
{
    return syscall(SYS_rt_sigtimedwait, &set, NULL, &(struct timespec){0}, sizeof set) > 0;
}

static inline bool hc_is_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* Not through the vDSO, whose rdtsc faults in a thread that has used PR_SET_TSC. */
static inline uint64_t hc_nanoseconds(clockid_t clock)
{
    struct timespec now = {0};

    syscall(SYS_clock_gettime, clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
