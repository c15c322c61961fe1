/* waits.c - a target that sleeps, and waits for signals. */
#include "target/signals/host.h"

#include "stacks/arch/arch.h"

#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>

/* Long enough for some samples to fall due inside the call under test. */
enum { RACE_MS = 300 };

static void full_set(void)
{
    sigset_t all = everything();
    siginfo_t info;
    int number = 0;

    change_mask(SIG_BLOCK, all);
    for (int round = 0; round < 6; round++) {
        work(WORK_MS / 6.0);
        REQUIRE(sigtimedwait(&all, &info, &(struct timespec){0, 100000}) < 0 && errno == EAGAIN);
        REQUIRE(raise(SIGURG) == 0 && sigwait(&all, &number) == 0 && number == SIGURG);
        REQUIRE(sigqueue(getpid(), SIGURG, (union sigval){round}) == 0);
        REQUIRE(sigwaitinfo(&all, &info) == SIGURG && info.si_value.sival_int == round);
    }
}

static void signal_descriptor(void)
{
    sigset_t all = everything();
    struct signalfd_siginfo info;

    change_mask(SIG_BLOCK, all);

    int descriptor = signalfd(-1, &all, SFD_NONBLOCK);
    work(WORK_MS);
    REQUIRE(read(descriptor, &info, sizeof info) < 0 && errno == EAGAIN);
    for (int round = 0; round < 3; round++) {
        REQUIRE(kill(getpid(), SIGURG) == 0);
        work(10);
        REQUIRE(read(descriptor, &info, sizeof info) == sizeof info);
        REQUIRE(info.ssi_signo == SIGURG && info.ssi_pid == (unsigned)getpid());
        REQUIRE(read(descriptor, &info, sizeof info) < 0 && errno == EAGAIN);
    }
}

/* Each way must end with EINTR, and only once a handler has run. */
static void suspend(int way, int epoll)
{
    const sigset_t none = {0};
    int before = received;
    int result = way == 0   ? sigsuspend(&none)
                 : way == 1 ? ppoll(NULL, 0, NULL, &none)
                 : way == 2 ? pselect(0, NULL, NULL, NULL, NULL, &none)
                            : epoll_pwait(epoll, &(struct epoll_event){0}, 1, -1, &none);

    REQUIRE(result < 0 && errno == EINTR && received > before);
}

static void suspensions(void)
{
    int epoll = epoll_create1(0);

    handle(SIGUSR1, count, 0);
    change_mask(SIG_BLOCK, only(SIGUSR1));
    for (int round = 0; thread_ms() < RACE_MS; round++) {
        kill(getpid(), SIGUSR1);
        suspend(round % 4, epoll);
    }
    work(WORK_MS);
}

static void play(pid_t other, bool serves)
{
    const int rounds = 200;
    const sigset_t none = {0};

    alarm(20); /* a lost wake-up ends here */
    for (int round = 1; round <= rounds; round++) {
        if (serves)
            kill(other, SIGURG);
        work((double)WORK_MS / rounds / 2);
        REQUIRE((round % 2 ? sigsuspend(&none) : ppoll(NULL, 0, NULL, &none)) < 0);
        REQUIRE(received == round);
        if (!serves)
            kill(other, SIGURG);
    }
}

static void ping_pong(void)
{
    int status = 0;

    handle(SIGURG, count, 0);
    change_mask(SIG_BLOCK, only(SIGURG));

    pid_t child = fork();
    REQUIRE(child >= 0);
    play(child ? child : getppid(), child == 0);
    if (child == 0)
        _exit(0);
    REQUIRE(wait(&status) == child && status == 0);
    work(WORK_MS / 2.0);
}

static void no_new_interruptions(void)
{
    struct itimerspec soon = {.it_value.tv_nsec = 20000};
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    int epoll = epoll_create1(0);
    sem_t never;

    sem_init(&never, 0, 0);
    handle(SIGURG, count, 0); /* without SA_RESTART */
    for (int round = 0; round < 60; round++) {
        struct timespec now;
        uint64_t expiries;

        work(WORK_MS / 60.0);
        REQUIRE(poll(NULL, 0, 1) == 0 && epoll_wait(epoll, &(struct epoll_event){0}, 1, 1) == 0);
        REQUIRE(select(0, NULL, NULL, NULL, &(struct timeval){0, 20}) == 0);
        REQUIRE(nanosleep(&soon.it_value, NULL) == 0);
        REQUIRE(timerfd_settime(timer, 0, &soon, NULL) == 0 && read(timer, &expiries, 8) == 8);
        clock_gettime(CLOCK_REALTIME, &now);
        now.tv_nsec += now.tv_nsec < 999000000 ? 100000 : 0;
        REQUIRE(sem_timedwait(&never, &now) < 0 && errno == ETIMEDOUT);
    }
}

static _Atomic int slept_through;

/* Without SA_RESTART, a handler never finds the call that it interrupted about to be repeated. */
static void notice_restart(int number, siginfo_t *info, void *context)
{
    struct hc_system_call call;

    (void)number, (void)info;
    slept_through += hc_context_repeats_call(context, &call) && call.number == SYS_read;
}

static void alarms_end_reads(void)
{
    struct sigaction action = {.sa_sigaction = notice_restart, .sa_flags = SA_SIGINFO};
    int empty_pipe[2];
    char byte;

    REQUIRE(pipe(empty_pipe) == 0 && sigaction(SIGALRM, &action, NULL) == 0);

    timer_t timer = send_every(SIGALRM, 50);
    while (thread_ms() < RACE_MS) /* whose system call also wipes the traces of the last read */
        REQUIRE(read(empty_pipe[0], &byte, 1) < 0 && errno == EINTR);
    timer_delete(timer);
#if !defined(__aarch64__) /* where a call's first try looks the same */
    REQUIRE(slept_through == 0);
#endif
    work(WORK_MS);
}

int main(int argc, char **argv)
{
    static const struct target_case cases[] = {
        {"full_set", full_set},
        {"signal_descriptor", signal_descriptor},
        {"suspensions", suspensions},
        {"ping_pong", ping_pong},
        {"no_new_interruptions", no_new_interruptions},
        {"alarms_end_reads", alarms_end_reads},
        {0},
    };

    return run_case(cases, argc, argv);
}
