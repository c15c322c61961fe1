#include "library/forks.h"

#include "library/delivery.h"
#include "library/next.h"
#include "library/session.h"
#include "library/threads.h"
#include "library/waiting.h"
#include "sampler/triggers.h"
#include "unwind/private_libunwind.h"

#include <errno.h>
#include <stdlib.h>

/* A bit for each fork under way, as a signal handler can fork inside one: did it open the books? */
static HC_THREAD_LOCAL unsigned forks_that_opened_books;

static bool open_books_for_fork(void)
{
    if (hc_books_are_mine()) /* a signal handler has interrupted their holder */
        return false;

    /* In a child of clone(), their holder may be a thread that did not come along. */
    return getpid() == hc_own_pid ? hc_books_open() : hc_books_try_open();
}

static void before_fork(void)
{
    bool opened = open_books_for_fork();

    forks_that_opened_books = forks_that_opened_books << 1 | opened;
}

/* Returns whether the fork had opened the books. */
static bool finish_fork(void)
{
    bool opened = forks_that_opened_books & 1;

    forks_that_opened_books >>= 1;
    return opened;
}

static void after_fork_in_parent(void)
{
    if (finish_fork())
        hc_books_close();
}

/* Async-signal-safe. Returns whether the books, and so the triggers, are in order. */
static bool resume_in_child(void)
{
    hc_own_pid = getpid();
    hc_host_signal_after_fork();
    hc_libunwind_after_fork();
    hc_objects_after_fork();
    hc_books_after_fork();
    hc_session_after_fork();
    hc_clocks_after_fork();
    hc_threads_after_fork();

    bool has_books = finish_fork();
    if (has_books) {
        hc_triggers_after_fork();
        hc_books_close();
    }
    return has_books;
}

static void after_fork_in_child(void)
{
    int saved_errno = errno;

    if (resume_in_child())
        hc_delivery_after_fork();
    errno = saved_errno;
}

/* It runs no fork handlers. Its child may find libc's locks held, and so gets no thread of ours. */
HC_WRAPPER pid_t _Fork(void)
{
    if (!hc_host_signal_is_installed())
        return hc_next()->_Fork();
    before_fork();

    pid_t child = hc_libc._Fork();
    int saved_errno = errno;
    if (child == 0)
        resume_in_child();
    else
        after_fork_in_parent();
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
