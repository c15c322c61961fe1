#include "stopwatch.h"

#include "probe.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>

enum { COLD_SIGNALS_A_THREAD = 10, TIMED_SIGNALS = 128 };

struct kernel_action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static struct kernel_action profilers;
static double first_ns[TIMED_SIGNALS];
static double repeated_ns[TIMED_SIGNALS];
static atomic_int begun;
static atomic_int finished;

static double time_call(int signal_number, siginfo_t *info, void *context)
{
    now_ns(); /* the first reading after an interrupt is slow */

    double start = now_ns();
    CALLGRIND_TOGGLE_COLLECT;
    profilers.handler(signal_number, info, context);
    CALLGRIND_TOGGLE_COLLECT;
    return now_ns() - start;
}

static void timed_handler(int signal_number, siginfo_t *info, void *context)
{
    static __thread int signals;
    int slot = ++signals > COLD_SIGNALS_A_THREAD ? begun++ : TIMED_SIGNALS;

    if (slot >= TIMED_SIGNALS) {
        profilers.handler(signal_number, info, context);
        return;
    }
    first_ns[slot] = time_call(signal_number, info, context);
    repeated_ns[slot] = time_call(signal_number, info, context);
    finished++;
}

void stopwatch_start(int signal_number)
{
    REQUIRE(syscall(SYS_rt_sigaction, signal_number, NULL, &profilers, sizeof profilers.mask) == 0);
    REQUIRE(profilers.handler && (profilers.flags & SA_SIGINFO));

    struct kernel_action timed = profilers;
    timed.handler = timed_handler;
    REQUIRE(syscall(SYS_rt_sigaction, signal_number, &timed, NULL, sizeof timed.mask) == 0);
}

bool stopwatch_is_full(void)
{
    return finished == TIMED_SIGNALS;
}

void stopwatch_print(void)
{
    printf("{\"ns\": %.1f, \"repeated_ns\": %.1f, \"calls\": %d}\n",
           median(first_ns, TIMED_SIGNALS), median(repeated_ns, TIMED_SIGNALS), 2 * TIMED_SIGNALS);
}
