/* host.h - what the targets that use signals share. Every case spends WORK_MS in work(). */
#pragma once

#include "support/target.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/wait.h>

/* Old programs use the old calls. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { WORK_MS = 120 };

static BURNER(work);

static _Atomic int received;

static inline void count(int number)
{
    (void)number;
    received++;
}

static inline sigset_t only(int number)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static inline sigset_t everything(void)
{
    sigset_t set;

    sigfillset(&set);
    return set;
}

static inline void change_mask(int how, sigset_t set)
{
    REQUIRE(pthread_sigmask(how, &set, NULL) == 0);
}

static inline bool is_blocked(int number)
{
    sigset_t set;

    REQUIRE(sigprocmask(SIG_BLOCK, NULL, &set) == 0);
    return sigismember(&set, number);
}

static inline bool is_pending(int number)
{
    sigset_t set;

    REQUIRE(sigpending(&set) == 0);
    return sigismember(&set, number);
}

static inline void handle_masked(int number, void (*handler)(int), int flags, sigset_t mask)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags, .sa_mask = mask};

    REQUIRE(sigaction(number, &action, NULL) == 0);
}

static inline void handle(int number, void (*handler)(int), int flags)
{
    handle_masked(number, handler, flags, (sigset_t){0});
}

/* Sends `number` to the process every so many microseconds; it may be deleted with the result. */
static inline timer_t send_every(int number, long microseconds)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number};
    struct timespec period = {.tv_nsec = microseconds * 1000};
    timer_t timer;

    REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    REQUIRE(timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL) == 0);
    return timer;
}

static inline void await_received(int wanted)
{
    for (int waited_ms = 0; received < wanted && waited_ms < 5000; waited_ms++)
        usleep(1000);
    REQUIRE(received == wanted);
}

static inline pthread_t start_thread(void *(*routine)(void *))
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, routine, NULL) == 0);
    return thread;
}

static inline void await_success(pid_t child)
{
    int status = 0;

    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}
