/*
 * relay.c - `relay MS [HOW COMMAND...]` spends 60%, 30% and 10% of MS in three functions. Then it
 * runs COMMAND by libc's `exec`, by the `raw` system call, by `spawn`, or as a `raw-child`.
 */
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define BURNER(name)                                                                               \
    __attribute__((noipa)) static void name(long rounds)                                           \
    {                                                                                              \
        for (unsigned long value = 1; rounds > 0; rounds--) {                                      \
            value = value * value + 1;                                                             \
            __asm__ volatile("" : "+r"(value));                                                    \
        }                                                                                          \
    }

BURNER(heavy)
BURNER(medium)
BURNER(light)

int main(int argc, char **argv)
{
    clock_t end = clock() + strtol(argv[1], NULL, 10) * (CLOCKS_PER_SEC / 1000);
    pid_t child = 0;

    while (clock() < end) {
        long rounds = 20000 + lrand48() % 40000; /* so that no period lines up with the sampler's */

        heavy(6 * rounds);
        medium(3 * rounds);
        light(rounds);
    }
    if (argc < 4)
        return 0;
    if (strcmp(argv[2], "exec") == 0)
        return execv(argv[3], argv + 3);
    if (strcmp(argv[2], "spawn") == 0)
        posix_spawn(&child, argv[3], NULL, NULL, argv + 3, __environ);
    else if (strcmp(argv[2], "raw") == 0 || fork() == 0)
        return (int)syscall(SYS_execve, argv[3], argv + 3, __environ);
    return wait(NULL) < 0;
}
