/* frames.c - spends its time below under_test(), behind frames that are hard to walk through. */
#include "support/target.h"

#include <alloca.h>
#include <execinfo.h>
#include <signal.h>
#include <stdalign.h>
#include <sys/mman.h>

#define USE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

static BURNER(work);

#if defined(__x86_64__)
#define CALL_WITH_FRAME "push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret"
#define COUNT_DOWN "1: dec %rdi; jnz 1b; ret"
#else
/* As gcc does it, with the frame record below the locals. */
#define CALL_WITH_FRAME                                                                            \
    "stp x29, x30, [sp, -48]!; mov x29, sp; blr x0; nop; ldp x29, x30, [sp], 48; ret"
#define COUNT_DOWN "1: subs x0, x0, 1; b.ne 1b; ret"
#endif

/*
 * No unwind data, only a frame pointer. It may be copied elsewhere.
 * The labels are global because aarch64's linker gives all local ones the same slot in the GOT.
 */
void call_with_frame(void (*function)(void));
extern const char call_with_frame_end[];
__asm__(".pushsection .text; .balign 4; .globl call_with_frame, call_with_frame_end\n"
        ".type call_with_frame, @function\n"
        "call_with_frame: " CALL_WITH_FRAME "\n"
        "call_with_frame_end: .size call_with_frame, . - call_with_frame\n"
        ".popsection");

/* Neither unwind data nor a frame. */
void count_down(long turns);
__asm__(".pushsection .text; .balign 4; .globl count_down\n"
        ".type count_down, @function\n"
        "count_down: " COUNT_DOWN "\n"
        ".size count_down, . - count_down\n"
        ".popsection");

#define REPEAT(statement)                                                                          \
    while (thread_ms() < 200)                                                                      \
        for (int i = 0; i < 20000; i++)                                                            \
    statement

static void stubs(void)
{
    static const char *volatile text = "";

    REPEAT(USE(strlen(text)));
}

static void vdso(void)
{
    struct timespec now;

    REPEAT(clock_gettime(CLOCK_MONOTONIC, &now));
}

static void own_backtrace(void)
{
    void *frames[32];
    int depth = backtrace(frames, 32);

    while (thread_ms() < 200)
        for (int i = 0; i < 100; i++)
            REQUIRE(backtrace(frames, 32) == depth);
    printf("%d\n", depth);
}

static void on_signal(int number)
{
    if (number == SIGUSR1)
        raise(SIGUSR2);
    work(100);
    STAY_ON_STACK();
}

static void signals(void)
{
    static char stack[1 << 16];

    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
}

/* Alignment and alloca() together make gcc keep the CFA in the frame. */
KEEP static void realign(size_t size)
{
    alignas(128) char aligned[128];

    USE(aligned);
    USE(alloca(size));
}

static void realigned(void)
{
    REPEAT(realign(100));
}

KEEP static void grow(size_t size)
{
    USE(alloca(size));
    work(200);
    STAY_ON_STACK();
}

static void large(void)
{
    char frame[3 << 20];

    grow(1 << 20);
    USE(frame);
}

KEEP static void do_nothing(void)
{
    STAY_ON_STACK();
}

static void no_unwind_data(void)
{
    REPEAT(call_with_frame(do_nothing));
}

static void bare_leaf(void)
{
    REPEAT(count_down(100));
}

static void generated(void)
{
    void (*copy)(void (*)(void)) =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    size_t size = call_with_frame_end - (const char *)call_with_frame;

    memcpy(copy, call_with_frame, size);
    __builtin___clear_cache((char *)copy, (char *)copy + size);
    REPEAT(copy(do_nothing));
}

KEEP static int under_test(int argc, char **argv)
{
    static const struct target_case cases[] = {
        {"stubs", stubs},
        {"vdso", vdso},
        {"own_backtrace", own_backtrace},
        {"signals", signals},
        {"realigned", realigned},
        {"large", large},
        {"no_unwind_data", no_unwind_data},
        {"bare_leaf", bare_leaf},
        {"generated", generated},
        {0},
    };

    return run_case(cases, argc, argv);
}

int main(int argc, char **argv)
{
    return under_test(argc, argv);
}
