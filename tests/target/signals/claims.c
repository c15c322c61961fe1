/* claims.c - a target that makes heavy use of the signals that the clocks can send. */
#include "target/signals/host.h"

#include <setjmp.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>

enum { ROUNDS = 8 };

static int open_descriptor(int number)
{
    sigset_t set = only(number);

    change_mask(SIG_BLOCK, set);
    return signalfd(-1, &set, SFD_NONBLOCK);
}

static void expect_only(int descriptor, int number)
{
    struct signalfd_siginfo info;

    REQUIRE(read(descriptor, &info, sizeof info) == sizeof info);
    REQUIRE((int)info.ssi_signo == number && (pid_t)info.ssi_pid == getpid());
    REQUIRE(read(descriptor, &info, sizeof info) < 0 && errno == EAGAIN);
}

/* As a PostgreSQL backend is woken: it never touches its mask again. */
static void work_between_wakeups(int descriptor)
{
    for (int round = 0; round < ROUNDS; round++) {
        REQUIRE(kill(getpid(), SIGURG) == 0);
        work((double)WORK_MS / ROUNDS);
        expect_only(descriptor, SIGURG);
    }
}

static void latch(void)
{
    signal(SIGURG, SIG_IGN);
    work_between_wakeups(open_descriptor(SIGURG));
    REQUIRE(is_blocked(SIGURG) && !is_blocked(SIGWINCH) && signal(SIGURG, SIG_DFL) == SIG_IGN);
}

static void latch_with_all_blocked(void)
{
    handle(SIGWINCH, count, 0);
    change_mask(SIG_BLOCK, everything());
    REQUIRE(raise(SIGWINCH) == 0 && raise(SIGURG) == 0);

    int descriptor = open_descriptor(SIGURG);
    expect_only(descriptor, SIGURG);
    work_between_wakeups(descriptor);
    REQUIRE(is_blocked(SIGWINCH) && is_pending(SIGWINCH) && received == 0);
    change_mask(SIG_UNBLOCK, only(SIGWINCH));
    REQUIRE(received == 1);
}

static void *sleep_on(void *unused)
{
    change_mask(SIG_BLOCK, only(SIGURG));
    received++;
    for (;;)
        pause();
    return unused;
}

static void latch_after_threads(void)
{
    start_thread(sleep_on);
    await_received(1);
    work_between_wakeups(open_descriptor(SIGURG));
    REQUIRE(raise(SIGWINCH) == 0 && signal(SIGWINCH, count) == SIG_DFL);
    burn(20);
    REQUIRE(received == 1 && raise(SIGWINCH) == 0 && received == 2);
}

static void latch_blocked_before_threads(void)
{
    handle(SIGWINCH, count, 0);
    change_mask(SIG_BLOCK, only(SIGURG));
    start_thread(sleep_on);
    work_between_wakeups(open_descriptor(SIGURG));
}

static void work_in_handler(int number)
{
    work(WORK_MS);
    count(number);
}

static void own_handler(void)
{
    handle_masked(SIGURG, work_in_handler, 0, everything());
    REQUIRE(raise(SIGURG) == 0 && received == 1 && !is_blocked(SIGURG) && !is_blocked(SIGWINCH));
}

static void own_handler_set_while_blocked(void)
{
    change_mask(SIG_BLOCK, everything());
    handle_masked(SIGURG, work_in_handler, 0, everything());
    change_mask(SIG_UNBLOCK, everything());
    REQUIRE(raise(SIGURG) == 0 && received == 1);
}

static void set_handler(int number)
{
    (void)number;
    handle(SIGURG, count, 0);
}

static void set_in_handler(void)
{
    handle(SIGUSR1, set_handler, 0);
    change_mask(SIG_BLOCK, only(SIGWINCH));
    REQUIRE(raise(SIGUSR1) == 0);
    work(WORK_MS);
    REQUIRE(is_blocked(SIGWINCH) && !is_pending(SIGWINCH) && received == 0);
}

static void set_before_jump(void)
{
    static sigjmp_buf back;

    change_mask(SIG_BLOCK, only(SIGURG));
    if (!sigsetjmp(back, true)) {
        handle(SIGURG, count, 0);
        siglongjmp(back, 1);
    }
    REQUIRE(raise(SIGURG) == 0);
    work(WORK_MS);
    REQUIRE(is_blocked(SIGURG) && is_pending(SIGURG) && received == 0);
}

static void moves_back(void)
{
    struct sigaction action;

    handle_masked(SIGUSR1, count, 0, only(SIGURG));
    handle(SIGURG, count, 0);

    int descriptor = open_descriptor(SIGWINCH);
    REQUIRE(kill(getpid(), SIGWINCH) == 0);
    work(WORK_MS);
    expect_only(descriptor, SIGWINCH);
    REQUIRE(received == 0 && raise(SIGURG) == 0 && received == 1);
    REQUIRE(sigaction(SIGUSR1, NULL, &action) == 0);
    REQUIRE(sigismember(&action.sa_mask, SIGURG) && !sigismember(&action.sa_mask, SIGWINCH));
}

static void survives_raw_reset(void)
{
    const long default_action[4] = {0};

    handle(SIGURG, count, 0);
    work(WORK_MS);
    for (int number = 1; number < NSIG; number++)
        syscall(SYS_rt_sigaction, number, default_action, NULL, NSIG / 8);
    burn(20);
}

static void survives_raw_exec(void)
{
    sigset_t all = everything();

    handle(SIGURG, count, 0);
    work(WORK_MS);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, NSIG / 8);
    burn(20);
    syscall(SYS_execve, "/proc/self/exe", (char *[]){"claims", "unblock", NULL}, (char *[]){NULL});
    REQUIRE(false);
}

static void unblock(void)
{
    change_mask(SIG_UNBLOCK, everything());
}

int main(int argc, char **argv)
{
    static const struct target_case cases[] = {
        {"latch", latch},
        {"latch_with_all_blocked", latch_with_all_blocked},
        {"latch_after_threads", latch_after_threads},
        {"latch_blocked_before_threads", latch_blocked_before_threads},
        {"own_handler", own_handler},
        {"own_handler_set_while_blocked", own_handler_set_while_blocked},
        {"set_in_handler", set_in_handler},
        {"set_before_jump", set_before_jump},
        {"moves_back", moves_back},
        {"survives_raw_reset", survives_raw_reset},
        {"survives_raw_exec", survives_raw_exec},
        {"unblock", unblock},
        {0},
    };

    return run_case(cases, argc, argv);
}
