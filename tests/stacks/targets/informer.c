/*
 * informer.c - linked into another target, it tells at each sample what a handler's walk finds.
 *
 * Under BY_BACKTRACE the addresses are backtrace()'s, which in a static program needs no table.
 */
#include "informer.h"

#include "stacks/arch/arch.h"
#include "stacks/unwind/own_memory.h"
#include "stacks/unwind/private_libunwind.h"
#include "support/target.h"

#include <execinfo.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/time.h>

static bool is_by_backtrace;
static void *addresses[HC_MOST_FRAMES];

static void ask_backtrace(struct information *information)
{
    uintptr_t innermost = hc_context_register(&information->registers, HC_PROGRAM_COUNTER);
    struct hc_raw_stack *stack = &information->stack;
    int count = backtrace(addresses, HC_MOST_FRAMES);

    stack->depth = 0;
    for (int i = 0; i < count; i++) {
        uintptr_t address = (uintptr_t)addresses[i] - (stack->depth > 0);

        if (stack->depth > 0 || address == innermost)
            stack->innermost_first[stack->depth++].address = address;
    }
}

static void inform(int number, siginfo_t *details, void *context)
{
    static struct information information;
    static atomic_flag is_informing = ATOMIC_FLAG_INIT;
    int saved_errno = errno;
    char answer = 0;

    (void)number, (void)details;
    /* The timer is the whole process's, so its next signal may go to another thread. */
    if (atomic_flag_test_and_set(&is_informing))
        return;
    information.registers.uc_mcontext = ((ucontext_t *)context)->uc_mcontext;
    if (is_by_backtrace)
        ask_backtrace(&information);
    else
        hc_walk(&hc_own_memory, context, (struct hc_stack_bounds){0}, false, &information.stack);
    REQUIRE(send(INFORMER_SOCKET, &information, sizeof information, 0) == sizeof information);
    REQUIRE(recv(INFORMER_SOCKET, &answer, 1, 0) == 1);
    atomic_flag_clear(&is_informing);
    errno = saved_errno;
}

static void set_period(long microseconds)
{
    const struct timeval period = {.tv_usec = microseconds};

    REQUIRE(setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL) == 0);
}

/* A static program takes its unwind data back at exit. */
static void stop(void)
{
    set_period(0);
}

__attribute__((constructor)) static void start(void)
{
    struct sigaction action = {.sa_sigaction = inform, .sa_flags = SA_SIGINFO | SA_RESTART};

    is_by_backtrace = getenv("BY_BACKTRACE") != NULL;
    if (is_by_backtrace)
        backtrace(addresses, HC_MOST_FRAMES); /* the first call allocates */
    REQUIRE(hc_libunwind_map() == 0);
    hc_own_memory_init();
    sigfillset(&action.sa_mask);
    REQUIRE(sigaction(SIGPROF, &action, NULL) == 0 && atexit(stop) == 0);
    set_period(1000);
}
