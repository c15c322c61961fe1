/* floor.c - the least that a sampler can cost: a 250 Hz CPU timer and an empty handler. */
#include "support/target.h"

#include <signal.h>

enum { PERIOD_NS = 4000000 };

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

__attribute__((constructor)) static void start(void)
{
    struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG};
    struct itimerspec schedule = {{0, PERIOD_NS}, {0, PERIOD_NS}};
    timer_t timer;

    REQUIRE(sigaction(SIGURG, &action, NULL) == 0);
    REQUIRE(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0);
    REQUIRE(timer_settime(timer, 0, &schedule, NULL) == 0);
}
