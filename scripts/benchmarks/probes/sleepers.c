/*
 * sleepers STILL WAKING - threads that sleep on, and threads that wake every 10 ms. Prints the
 * share of a core that the other children of `hotcharge run` use meanwhile.
 */
#include "probe.h"

#include <pthread.h>

/* Names are looked up once, at the start. */
enum { SETTLE_SECONDS = 2, MEASURED_SECONDS = 4 };

static void *sleep_on(void *unused)
{
    pause();
    return unused;
}

static void *keep_waking(void *unused)
{
    while (usleep(10000) == 0)
        continue;
    return unused;
}

static double cpu_ns_of(pid_t pid)
{
    clockid_t clock = 0;
    struct timespec used;

    REQUIRE(clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &used) == 0);
    return (double)used.tv_sec * 1e9 + (double)used.tv_nsec;
}

static double siblings_cpu_ns(void)
{
    char path[64];
    char pids[256];
    double sum = 0;

    snprintf(path, sizeof path, "/proc/%d/task/%d/children", getppid(), getppid());

    FILE *file = fopen(path, "r");
    REQUIRE(file && fgets(pids, sizeof pids, file));
    fclose(file);

    char *next = pids;
    for (pid_t pid; (pid = (pid_t)strtol(next, &next, 10)) > 0;)
        sum += pid == getpid() ? 0 : cpu_ns_of(pid);
    return sum;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);

    long still = number_argument(argv[1]);
    long waking = number_argument(argv[2]);
    pthread_t thread;

    for (long i = 0; i < still + waking; i++)
        REQUIRE(pthread_create(&thread, NULL, i < still ? sleep_on : keep_waking, NULL) == 0);
    sleep(SETTLE_SECONDS);

    double began_ns = now_ns();
    double used_ns = siblings_cpu_ns();
    sleep(MEASURED_SECONDS);
    printf("{\"percent\": %f}\n", 100 * (siblings_cpu_ns() - used_ns) / (now_ns() - began_ns));
    return 0;
}
