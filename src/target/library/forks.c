#include "target/library/forks.h"

#include "stacks/unwind/private_libunwind.h"
#include "target/library/delivery.h"
#include "target/library/next.h"
#include "target/library/session.h"
#include "target/library/threads.h"
#include "target/library/waiting.h"
#include "target/sampler/triggers.h"

#include <errno.h>
#include <stdlib.h>

/* A bit for each fork under way, as a signal handler can fork inside one: was it counted? */
static HC_THREAD_LOCAL unsigned counted_forks;

static bool open_books_for_fork(void)
{
    if (hc_books_are_mine()) /* a signal handler has interrupted their holder */
        return false;

    /* In a child of clone(), their holder may be a thread that did not come along. */
    return getpid() == hc_own_pid ? hc_books_open() : hc_books_try_open();
}

/* The host's fork handlers may run after this one, so the books do not stay open. */
static void before_fork(void)
{
    bool is_counted = open_books_for_fork();

    counted_forks = counted_forks << 1 | is_counted;
    if (is_counted) {
        hc_books_set_forks(hc_books_forks() + 1);
        hc_books_close();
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
        hc_books_open();
        hc_books_set_forks(hc_books_forks() - 1);
        hc_books_close();
    }
}

/* Async-signal-safe. Closes the books, if it has them. */
static void resume_in_child(bool has_books)
{
    hc_own_pid = getpid();
    hc_host_signal_after_fork();
    hc_libunwind_after_fork();
    hc_objects_after_fork();
    hc_books_after_fork();
    hc_session_after_fork();
    hc_clocks_after_fork();
    hc_threads_after_fork();
    if (has_books) {
        hc_triggers_after_fork();
        hc_books_set_forks(__builtin_popcount(counted_forks)); /* other threads' are gone */
        hc_books_close();
    }
}

static void after_fork_in_child(void)
{
    int saved_errno = errno;
    bool has_books = finish_fork() && hc_books_reclaim_in_child();

    resume_in_child(has_books);
    if (has_books)
        hc_delivery_after_fork();
    errno = saved_errno;
}

/* It runs no fork handlers. Its child may find libc's locks held, and so gets no thread of ours. */
HC_WRAPPER pid_t _Fork(void)
{
    if (!hc_host_signal_is_installed())
        return hc_next()->_Fork();

    bool has_books = open_books_for_fork();
    pid_t child = hc_libc._Fork();
    int saved_errno = errno;
    if (child == 0)
        resume_in_child(has_books);
    else if (has_books)
        hc_books_close();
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
