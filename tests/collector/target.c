/* target.c - a program to profile: `target spin MS [SIGNAL]`, `count SIGNAL` or `spawn MS`. */
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t received;

__attribute__((noinline)) static void spin(long milliseconds)
{
    while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000))
        for (volatile int i = 0; i < 200000; i++)
            continue;
}

static void note_signal(int number)
{
    (void)number;
    received++;
}

/* Creates "ready", waits for the signal, and prints how many came soon after. */
static void count(int number)
{
    signal(number, note_signal);
    fclose(fopen("ready", "w"));
    while (!received)
        usleep(1000);
    for (int i = 0; i < 200; i++)
        usleep(1000);
    printf("%d\n", received);
}

int main(int argc, char **argv)
{
    int number = (int)strtol(argv[2], NULL, 10);

    if (strcmp(argv[1], "spawn") == 0)
        return posix_spawn(NULL, argv[0], NULL, NULL, (char *[]){argv[0], "spin", argv[2], NULL},
                           __environ);
    if (strcmp(argv[1], "count") == 0)
        count(number);
    else
        spin(number);
    return argc > 3 ? raise((int)strtol(argv[3], NULL, 10)) : 0;
}
