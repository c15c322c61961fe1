/* system_calls.c - a signal's context tells what became of the system call that it came upon. */
#include "stacks/arch/arch.h"
#include "support/support.h"

#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t repeats;
static volatile sig_atomic_t interruptions;
static int empty_pipe[2];
static char buffer[3];

static void end_read(int number, siginfo_t *info, void *context)
{
    struct hc_system_call call;

    (void)number, (void)info;
    interruptions += hc_context_call_was_interrupted(context);
    if (hc_context_repeats_call(context, &call) && call.number == SYS_read &&
        call.arguments[0] == empty_pipe[0] && call.arguments[1] == (long)buffer &&
        call.arguments[2] == sizeof buffer) {
        repeats++;
        hc_context_interrupt_call(context);
    }
}

static void read_under_alarms(int flags)
{
    struct sigaction action = {.sa_sigaction = end_read, .sa_flags = SA_SIGINFO | flags};

    ck_assert(pipe(empty_pipe) == 0 && sigaction(SIGUSR1, &action, NULL) == 0);

    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    struct timespec every = {.tv_nsec = 50000000};
    timer_t timer;
    ck_assert(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){every, every}, NULL);

    int error = read(empty_pipe[0], buffer, sizeof buffer) < 0 ? errno : 0;
    timer_delete(timer);
    ck_assert_int_eq(error, EINTR);
}

START_TEST(a_restarted_call_can_be_made_to_fail)
{
    read_under_alarms(SA_RESTART);
    ck_assert_int_eq(repeats, 1);
}
END_TEST

START_TEST(an_interrupted_call_is_recognised)
{
    read_under_alarms(0);
    ck_assert_int_ge(interruptions, 1);
}
END_TEST

TEST_CASE("system_calls")
{
    tcase_add_test(tests, a_restarted_call_can_be_made_to_fail);
    tcase_add_test(tests, an_interrupted_call_is_recognised);
}
