/* masks.c - a target that blocks signals, and reads its mask back wherever it may have changed. */
#include "target/signals/host.h"

#include <setjmp.h>
#include <sys/syscall.h>
#include <ucontext.h>

static void pending(void)
{
    handle(SIGURG, count, 0);
    REQUIRE(sighold(SIGURG) == 0);
    work(WORK_MS / 2.0);
    REQUIRE(!is_pending(SIGURG));
    REQUIRE(raise(SIGURG) == 0 && raise(SIGURG) == 0 && kill(getpid(), SIGURG) == 0);
    work(WORK_MS / 2.0);
    REQUIRE(is_pending(SIGURG) && received == 0);
    change_mask(SIG_UNBLOCK, only(SIGURG));
    REQUIRE(!is_pending(SIGURG) && received == 2);

    change_mask(SIG_BLOCK, only(SIGURG));
    REQUIRE(raise(SIGURG) == 0 && signal(SIGURG, SIG_IGN) == count && !is_pending(SIGURG));
}

static void *work_blocked(void *unused)
{
    REQUIRE(is_blocked(SIGURG));
    work(WORK_MS / 2.0);
    REQUIRE(is_blocked(SIGURG));
    return unused;
}

static _Thread_local bool is_taker;

static void count_in_taker(int number)
{
    REQUIRE(is_taker);
    count(number);
}

static void *take_three(void *unused)
{
    is_taker = true;
    change_mask(SIG_UNBLOCK, only(SIGURG));
    await_received(3);
    return unused;
}

static void one_thread_takes(void)
{
    handle(SIGURG, count_in_taker, 0);
    change_mask(SIG_BLOCK, everything());

    pthread_t threads[] = {start_thread(work_blocked), start_thread(work_blocked),
                           start_thread(take_three)};
    for (int sent = 1; sent <= 3; sent++) {
        REQUIRE(kill(getpid(), SIGURG) == 0);
        await_received(sent);
    }
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static void signalled_at_birth(void)
{
    handle(SIGURG, count, 0);
    change_mask(SIG_BLOCK, only(SIGURG));
    for (int round = 0; round < 2; round++) {
        pthread_t thread = start_thread(work_blocked);

        REQUIRE(pthread_kill(thread, SIGURG) == 0 && pthread_join(thread, NULL) == 0);
    }
    REQUIRE(received == 0);
}

static void *keep_one_pending_at_first(void *unused)
{
    sigset_t urgent = only(SIGURG);

    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &urgent, NULL, NSIG / 8);
    REQUIRE(raise(SIGURG) == 0);
    burn(2);
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &urgent, NULL, NSIG / 8);
    work(WORK_MS / 4.0);
    return unused;
}

static void first_sample_merges(void)
{
    for (int round = 0; round < 4; round++)
        pthread_join(start_thread(keep_one_pending_at_first), NULL);
}

static void *unblock_without_libc(void *unused)
{
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &(sigset_t){0}, NULL, NSIG / 8);
    REQUIRE(raise(SIGURG) == 0 && received == 1 && !is_blocked(SIGURG));
    work(WORK_MS);
    return unused;
}

static void raw_unblocking(void)
{
    handle(SIGURG, count, 0);
    change_mask(SIG_BLOCK, everything());
    pthread_join(start_thread(unblock_without_libc), NULL);
}

static void work_in_handler(int number)
{
    sigset_t all = everything();
    sigset_t old;

    REQUIRE(is_blocked(number) && is_blocked(SIGURG));
    REQUIRE(sigprocmask(SIG_BLOCK, &all, &old) == 0 && sigismember(&old, SIGURG));
    work(WORK_MS);
    change_mask(SIG_SETMASK, old);
}

static void full_handler_mask(void)
{
    sigset_t all_but_urgent = everything();

    handle_masked(SIGUSR1, work_in_handler, 0, everything());
    REQUIRE(raise(SIGUSR1) == 0 && !is_blocked(SIGURG));
    sigdelset(&all_but_urgent, SIGURG);
    change_mask(SIG_SETMASK, all_but_urgent);
    REQUIRE(!is_blocked(SIGURG));
}

static sigjmp_buf escape;

static void jump_out(int number)
{
    count(number);
    siglongjmp(escape, 1);
}

static void long_jumps(void)
{
    handle(SIGURG, jump_out, 0);
    if (!sigsetjmp(escape, true))
        raise(SIGURG);
    REQUIRE(received == 1 && !is_blocked(SIGURG));
    if (!sigsetjmp(escape, true)) {
        change_mask(SIG_BLOCK, everything());
        siglongjmp(escape, 1);
    }
    REQUIRE(!is_blocked(SIGURG));
    change_mask(SIG_BLOCK, only(SIGURG));
    if (!sigsetjmp(escape, true)) {
        raise(SIGURG);
        sigsuspend(&(sigset_t){0});
    }
    REQUIRE(received == 2 && is_blocked(SIGURG));
    work(WORK_MS);
}

static void block_and_work(void)
{
    change_mask(SIG_BLOCK, everything());
    work_blocked(NULL);
}

static void contexts(void)
{
    static char stack[1 << 16];
    ucontext_t caller;
    ucontext_t coroutine;

    REQUIRE(getcontext(&coroutine) == 0);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, block_and_work, 0);
    REQUIRE(swapcontext(&caller, &coroutine) == 0 && !is_blocked(SIGURG));
    work(WORK_MS / 2.0);
}

int main(int argc, char **argv)
{
    static const struct target_case cases[] = {
        {"pending", pending},
        {"signalled_at_birth", signalled_at_birth},
        {"first_sample_merges", first_sample_merges},
        {"one_thread_takes", one_thread_takes},
        {"full_handler_mask", full_handler_mask},
        {"long_jumps", long_jumps},
        {"contexts", contexts},
        {"raw_unblocking", raw_unblocking},
        {0},
    };

    return run_case(cases, argc, argv);
}
