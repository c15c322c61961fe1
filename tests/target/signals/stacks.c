/* stacks.c - a target with alternate signal stacks of its own. */
#include "target/signals/host.h"

#include <setjmp.h>
#include <sys/mman.h>

enum { PAGE = 4096, LARGE = 1 << 16, SMALL = 8192, LEAST_ACCEPTED = 2048 };

static stack_t current_stack(void)
{
    stack_t stack;

    REQUIRE(sigaltstack(NULL, &stack) == 0);
    return stack;
}

/* There is a guard page below it. */
static void use_stack(size_t size)
{
    char *pages = mmap(NULL, PAGE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    stack_t stack = {.ss_sp = pages + PAGE, .ss_size = size};

    REQUIRE(mprotect(pages, PAGE, PROT_NONE) == 0 && sigaltstack(&stack, NULL) == 0);
    REQUIRE(current_stack().ss_sp == stack.ss_sp && current_stack().ss_size == size);
}

static void work_on_stack(int number)
{
    REQUIRE(current_stack().ss_flags == SS_ONSTACK);
    work(WORK_MS);
    count(number);
}

static void large(void)
{
    use_stack(LARGE);
    handle_masked(SIGUSR1, work_on_stack, SA_ONSTACK, everything());
    REQUIRE(raise(SIGUSR1) == 0 && received == 1 && current_stack().ss_flags == 0);
}

static void fill_stack(int number)
{
    volatile char ballast[3000];

    ballast[0] = (char)number;
    burn(20);
    count(ballast[0]);
}

/* It has room for one signal and its handler, but not for a second on top. */
static void small(void)
{
    size_t needed = sysconf(_SC_MINSIGSTKSZ) + PAGE;

    handle(SIGUSR1, fill_stack, SA_ONSTACK);
    use_stack(needed > SMALL ? needed : SMALL);
    REQUIRE(raise(SIGUSR1) == 0 && received == 1);
    work(WORK_MS);
}

static void work_on_small_stack(int number)
{
    stack_t stack = current_stack();

    REQUIRE(stack.ss_flags == SS_ONSTACK &&
            (size_t)((char *)&stack - (char *)stack.ss_sp) < stack.ss_size);
    REQUIRE(sigaltstack(&stack, NULL) < 0 && errno == EPERM);
    work(WORK_MS / 2.0);
    count(number);
}

static void small_and_busy(void)
{
    size_t needed = sysconf(_SC_MINSIGSTKSZ) + PAGE;
    struct sigaction action;

    use_stack(needed > SMALL ? needed : SMALL);
    handle(SIGUSR1, work_on_small_stack, SA_ONSTACK);
    REQUIRE(raise(SIGUSR1) == 0 && raise(SIGUSR1) == 0 && received == 2);
    REQUIRE(current_stack().ss_flags == 0 && sigaction(SIGUSR1, NULL, &action) == 0);
    REQUIRE(action.sa_handler == work_on_small_stack && !(action.sa_flags & SA_SIGINFO));
    REQUIRE(sigisemptyset(&action.sa_mask) && signal(SIGUSR1, SIG_DFL) == work_on_small_stack);
}

static void minimal(void)
{
    use_stack(LEAST_ACCEPTED);
    work(WORK_MS / 2.0);
    use_stack(sysconf(_SC_MINSIGSTKSZ) + 512);
    work(WORK_MS / 2.0);
}

static void *disable_and_work(void *unused)
{
    REQUIRE(current_stack().ss_flags == SS_DISABLE && !current_stack().ss_sp);
    use_stack(LARGE);
    REQUIRE(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
    work(WORK_MS / 2.0);
    REQUIRE(current_stack().ss_flags == SS_DISABLE && current_stack().ss_size == 0);
    REQUIRE(sigaltstack(&(stack_t){.ss_size = 1}, NULL) < 0 && errno == ENOMEM);
    return unused;
}

static void disabled(void)
{
    disable_and_work(NULL);
    pthread_join(start_thread(disable_and_work), NULL);
}

static sigjmp_buf escape;

static void escape_overflow(int number)
{
    count(number);
    siglongjmp(escape, 1);
}

KEEP static int descend(int depth)
{
    volatile char frame[256] = {1};

    return depth < 0 ? 0 : descend(depth + 1) + frame[0];
}

static void *overflow_often(void *unused)
{
    use_stack(LARGE);
    sigsetjmp(escape, true);
    if (received < 20)
        descend(0);
    work(WORK_MS);
    return unused;
}

static void overflow(void)
{
    handle(SIGSEGV, escape_overflow, SA_ONSTACK);
    pthread_join(start_thread(overflow_often), NULL);
}

int main(int argc, char **argv)
{
    static const struct target_case cases[] = {
        {"large", large},
        {"small", small},
        {"small_and_busy", small_and_busy},
        {"minimal", minimal},
        {"disabled", disabled},
        {"overflow", overflow},
        {0},
    };

    return run_case(cases, argc, argv);
}
