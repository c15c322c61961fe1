#include "target/session/forks.h"

#include "stacks/unwind/private_libunwind.h"
#include "target/common/next.h"
#include "target/common/waiting.h"
#include "target/sampler/host_signal.h"
#include "target/session/delivery.h"
#include "target/session/recording.h"
#include "target/session/session.h"
#include "target/threads/registry.h"
#include "target/threads/strangers.h"
#include "target/triggers/triggers.h"

#include <errno.h>
#include <stdlib.h>

/* A bit for each fork under way, as a signal handler can fork inside one: was it counted? */
static HC_THREAD_LOCAL unsigned counted_forks;

static bool lock_ledger_for_fork(void)
{
    if (hc_own_ledger_is_mine()) /* a signal handler has interrupted its holder */
        return false;

    /* In a child of clone(), its holder may be a thread that did not come along. */
    return getpid() == hc_own_pid ? hc_own_ledger_lock() : hc_own_ledger_try_lock();
}

/* The host's fork handlers may run after this one, so the ledger does not stay locked. */
static void before_fork(void)
{
    bool is_counted = lock_ledger_for_fork();

    counted_forks = counted_forks << 1 | is_counted;
    if (is_counted) {
        hc_own_ledger_set_forks(hc_own_ledger_forks() + 1);
        hc_own_ledger_unlock();
    }
}

/* Returns whether the fork was counted. */
static bool finish_fork(void)
{
    bool is_counted = counted_forks & 1;

    counted_forks >>= 1;
    return is_counted;
}

static void after_fork_in_parent(void)
{
    if (finish_fork()) {
        hc_own_ledger_lock();
        hc_own_ledger_set_forks(hc_own_ledger_forks() - 1);
        hc_own_ledger_unlock();
    }
}

/* Async-signal-safe. Unlocks the ledger, if it has it. */
static void resume_in_child(bool has_ledger)
{
    hc_own_pid = getpid();
    hc_host_signal_after_fork();
    hc_libunwind_after_fork();
    hc_objects_after_fork();
    hc_own_ledger_after_fork();
    hc_session_after_fork();
    hc_recordings_after_fork();
    hc_strangers_after_fork();
    hc_clocks_after_fork();
    hc_threads_after_fork();
    if (has_ledger) {
        hc_triggers_after_fork();
        hc_own_ledger_set_forks(__builtin_popcount(counted_forks)); /* other threads' are gone */
        hc_own_ledger_unlock();
    }
}

static void after_fork_in_child(void)
{
    int saved_errno = errno;
    bool has_ledger = finish_fork() && hc_own_ledger_reclaim_in_child();

    resume_in_child(has_ledger);
    if (has_ledger)
        hc_delivery_after_fork();
    errno = saved_errno;
}

/* It runs no fork handlers. Its child may find libc's locks held, and so gets no thread of ours. */
HC_WRAPPER pid_t _Fork(void)
{
    if (!hc_host_signal_is_installed())
        return hc_next()->_Fork();

    bool has_ledger = lock_ledger_for_fork();
    pid_t child = hc_libc._Fork();
    int saved_errno = errno;
    if (child == 0)
        resume_in_child(has_ledger);
    else if (has_ledger)
        hc_own_ledger_unlock();
    errno = saved_errno;
    return child;
}

void *__libc_malloc(size_t size);

void hc_wake_allocator(void)
{
    if (malloc != __libc_malloc) {
        void *volatile block = malloc(1);

        free(block);
    }
}

void hc_follow_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
