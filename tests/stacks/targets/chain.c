/*
 * chain.c - spends its time in short calls, so that samples fall in every prologue and epilogue.
 *
 * Each case has one chain of calls, so each sample has one right stack.
 */
#include "support/target.h"

#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>

#define USE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

enum { MS = 150 };

static volatile sig_atomic_t is_in_leaf;

KEEP static void leaf(void)
{
    USE(0);
}

/* On aarch64, 45 words make an operand that looks like the instruction for a signed address. */
KEEP static void saver(void)
{
    char frame[45 * 8 - 16];

    USE(frame);
    leaf();
    USE(frame);
}

KEEP static void wide(void)
{
    char frame[5000];

    USE(frame);
    saver();
    USE(frame);
}

KEEP static void growing(size_t size)
{
    USE(alloca(size));
    wide();
    STAY_ON_STACK();
}

KEEP static void repeat(void)
{
    for (double end = thread_ms() + MS; thread_ms() < end;)
        for (int i = 0; i < 20000; i++)
            growing(64);
}

KEEP static void on_signal(int number)
{
    (void)number;
    if (is_in_leaf)
        repeat();
    is_in_leaf = 0;
}

/* Where there is a link register, only the signal's context says who called this. */
KEEP static void interrupted_leaf(void)
{
    is_in_leaf = 1;
    while (is_in_leaf)
        continue;
}

KEEP static void wait_for_signal(void)
{
    const struct timespec period = {.tv_nsec = 8000000};
    timer_t timer;

    /* It repeats, in case the first signal comes before the leaf has begun. */
    REQUIRE(timer_create(CLOCK_THREAD_CPUTIME_ID, NULL, &timer) == 0);
    REQUIRE(timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL) == 0);
    interrupted_leaf();
    REQUIRE(timer_delete(timer) == 0);
}

static void in_handler(void)
{
    REQUIRE(sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal}, NULL) == 0);
    wait_for_signal();
}

#if defined(__aarch64__)
/* As Linux had it before 5.8, with unwind data that follows the frame pointer. */
void old_signal_return(void);
__asm__(".pushsection .text; .balign 4; .globl old_signal_return\n"
        ".cfi_startproc; .cfi_signal_frame\n"
        ".cfi_def_cfa x29, 0; .cfi_offset x29, 0; .cfi_offset x30, 8\n"
        "nop; old_signal_return: mov x8, 139; svc 0\n"
        ".cfi_endproc; .popsection");

static void in_old_handler(void)
{
    const unsigned long has_restorer = 0x04000000;
    unsigned long action[] = {(unsigned long)on_signal, has_restorer,
                              (unsigned long)old_signal_return, 0};

    REQUIRE(syscall(SYS_rt_sigaction, SIGALRM, action, NULL, sizeof *action) == 0);
    wait_for_signal();
}
#endif

KEEP static void *thread_main(void *unused)
{
    repeat();
    return unused;
}

static void in_thread(void)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, thread_main, NULL) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
}

static void in_coroutine(void)
{
    static char stack[1 << 16];
    ucontext_t home;
    ucontext_t coroutine;

    REQUIRE(getcontext(&coroutine) == 0);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &home;
    makecontext(&coroutine, repeat, 0);
    REQUIRE(swapcontext(&home, &coroutine) == 0);
}

int main(int argc, char **argv)
{
    static const struct target_case cases[] = {
        {"plain", repeat},
        {"in_handler", in_handler},
        {"in_thread", in_thread},
        {"in_coroutine", in_coroutine},
#if defined(__aarch64__)
        {"in_old_handler", in_old_handler},
#endif
        {0},
    };
    int status = run_case(cases, argc, argv);

    STAY_ON_STACK();
    return status;
}
