/* actions.c - a target with handlers of its own, for SIGURG above all. */
#include "target/signals/host.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/time.h>

static _Atomic int last_code;

static void note_sender(int number, siginfo_t *info, void *context)
{
    (void)context;
    last_code = info->si_code;
    count(number);
}

static void handle_urgent_with_details(void)
{
    struct sigaction action = {.sa_sigaction = note_sender, .sa_flags = SA_SIGINFO | SA_RESTART};

    REQUIRE(sigaction(SIGURG, &action, NULL) == 0);
}

static void senders(void)
{
    handle_urgent_with_details();
    work(WORK_MS);
    REQUIRE(received == 0);
    REQUIRE(raise(SIGURG) == 0 && received == 1 && last_code == SI_TKILL);
    REQUIRE(kill(getpid(), SIGURG) == 0 && received == 2 && last_code == SI_USER);
    REQUIRE(pthread_kill(pthread_self(), SIGURG) == 0 && received == 3);
    REQUIRE(sigqueue(getpid(), SIGURG, (union sigval){7}) == 0 && received == 4);
    REQUIRE(last_code == SI_QUEUE);
    send_every(SIGURG, 20000);
    pause();
    REQUIRE(last_code == SI_TIMER);
}

static void out_of_band_data(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    int client = socket(AF_INET, SOCK_STREAM, 0);

    handle_urgent_with_details();
    REQUIRE(bind(listener, &address, size) == 0 && listen(listener, 1) == 0);
    REQUIRE(getsockname(listener, &address, &size) == 0 && connect(client, &address, size) == 0);
    REQUIRE(fcntl(accept(listener, NULL, NULL), F_SETOWN, getpid()) == 0);
    work(WORK_MS);
    REQUIRE(send(client, "!", 1, MSG_OOB) == 1);
    await_received(1);
    REQUIRE(last_code == SI_KERNEL);
}

/* The harness compares what this prints with a bare run's. */
static void print_action(int number)
{
    struct sigaction action;

    REQUIRE(sigaction(number, NULL, &action) == 0);

    const int has_restorer = 0x04000000; /* without it, glibc leaves the field uninitialised */
    printf("%d: ours %d, ignored %d, default %d, flags %x, restorer %d, mask %lx\n", number,
           action.sa_handler == count, action.sa_handler == SIG_IGN, action.sa_handler == SIG_DFL,
           (unsigned)action.sa_flags, action.sa_flags & has_restorer && action.sa_restorer,
           action.sa_mask.__val[0]);
}

static void set_each_way(int number)
{
    print_action(number);
    handle_masked(number, count, SA_ONSTACK | SA_RESETHAND, everything());
    print_action(number);
    raise(number);
    print_action(number);
    REQUIRE(signal(number, count) == SIG_DFL);
    print_action(number);
    REQUIRE(sysv_signal(number, count) == count);
    print_action(number);
    raise(number);
    REQUIRE(sigset(number, count) == SIG_DFL && sigset(number, SIG_HOLD) == count);
    REQUIRE(is_blocked(number) && sigrelse(number) == 0 && !is_blocked(number));
    print_action(number);
    REQUIRE(sigignore(number) == 0 && raise(number) == 0);
    print_action(number);
}

static void read_back(void)
{
    set_each_way(SIGURG);
    set_each_way(SIGUSR1);
    REQUIRE(received == 4);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    work(WORK_MS);
}

static void raise_again(int number)
{
    if (++received == 1) {
        raise(number);
        printf("blocked %d, received %d\n", is_blocked(number), received);
    }
}

static void nesting(void)
{
    for (int defers = 0; defers < 2; defers++) {
        received = 0;
        handle(SIGURG, raise_again, defers ? 0 : SA_NODEFER);
        REQUIRE(raise(SIGURG) == 0 && received == 2 && !is_blocked(SIGURG));
    }
    work(WORK_MS);
}

static int channel[2];

static void feed_channel(int number)
{
    if (++received == 3)
        REQUIRE(write(channel[1], &number, 1) == 1);
}

static void restarting(void)
{
    char byte;

    REQUIRE(pipe(channel) == 0);
    work(WORK_MS);
    handle(SIGURG, count, 0);
    send_every(SIGURG, 2000);
    REQUIRE(read(channel[0], &byte, 1) < 0 && errno == EINTR);
    handle(SIGURG, feed_channel, SA_RESTART);
    received = 0;
    REQUIRE(read(channel[0], &byte, 1) == 1);
    signal(SIGURG, SIG_IGN);
}

static _Atomic int alarms[NSIG];

static void count_alarm(int number)
{
    alarms[number]++;
}

static void interval_timers(void)
{
    const struct itimerval often = {{0, 10000}, {0, 10000}};

    handle(SIGPROF, count_alarm, SA_RESTART);
    handle(SIGVTALRM, count_alarm, SA_RESTART);
    handle(SIGALRM, count_alarm, SA_RESTART);
    for (int timer = ITIMER_REAL; timer <= ITIMER_PROF; timer++)
        REQUIRE(setitimer(timer, &often, NULL) == 0);
    errno = EDOM;
    do
        work(WORK_MS);
    while (alarms[SIGPROF] < 5 || alarms[SIGVTALRM] < 5 || alarms[SIGALRM] < 5);
    REQUIRE(errno == EDOM);
}

int main(int argc, char **argv)
{
    static const struct target_case cases[] = {
        {"senders", senders},
        {"out_of_band_data", out_of_band_data},
        {"read_back", read_back},
        {"nesting", nesting},
        {"restarting", restarting},
        {"interval_timers", interval_timers},
        {0},
    };

    return run_case(cases, argc, argv);
}
