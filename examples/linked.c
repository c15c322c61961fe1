/*
 * linked.c - a program that profiles itself, and hears of each function as it becomes hot.
 *
 *     cc -O2 linked.c -lhotcharge && ./a.out
 */
#include <hotcharge.h>

#include <stdio.h>
#include <string.h>
#include <time.h>

enum { ROWS = 3 };

static volatile unsigned long result;

__attribute__((noinline)) static void count_primes(void)
{
    for (unsigned n = 2; n < 20000; n++) {
        unsigned divisor = 2;

        while (divisor * divisor <= n && n % divisor != 0)
            divisor++;
        result += divisor * divisor > n;
    }
}

__attribute__((noinline)) static void follow_collatz(void)
{
    for (unsigned long start = 1; start < 5000; start++)
        for (unsigned long n = start; n != 1; n = n % 2 ? 3 * n + 1 : n / 2)
            result++;
}

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static enum hotcharge_verdict on_hot(const struct hotcharge_trigger *trigger, void *unused)
{
    char name[128];

    (void)unused;
    if (hotcharge_code_name(trigger->code, name, sizeof name) >= 0)
        printf("%.2f s: %s is hot, with a share of %.2f\n", cpu_seconds(), name, trigger->share);
    return HOTCHARGE_DONE;
}

static void work_until(double seconds, void (*work)(void))
{
    while (cpu_seconds() < seconds) {
        work();
        hotcharge_poll();
    }
}

static void print_top(void)
{
    struct hotcharge_entry top[ROWS];
    char name[128];

    puts("hot now:");
    for (int i = 0, count = hotcharge_top(top, ROWS); i < count; i++)
        if (hotcharge_code_name(top[i].code, name, sizeof name) >= 0)
            printf("  %.2f %s\n", top[i].share, name);
}

int main(void)
{
    hotcharge_set("halflife", 0.2);
    hotcharge_on_trigger(on_hot, NULL, HOTCHARGE_ON_POLL);

    int error = hotcharge_start();
    if (error) {
        fprintf(stderr, "cannot sample: %s\n", strerror(-error));
        return 1;
    }
    work_until(0.5, count_primes);
    work_until(1.0, follow_collatz);
    hotcharge_stop();
    print_top();
    return 0;
}
