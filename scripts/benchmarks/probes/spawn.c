/*
 * spawn COUNT [NAME=VALUE]... COMMAND... - runs a command COUNT times, with those variables and no
 * output. Prints the median time to its exit, the median CPU time of all that it started, and when
 * it last ended.
 */
#include "probe.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { MOST_RUNS = 1000 };

static double children_cpu_ms(void)
{
    struct rusage usage;

    getrusage(RUSAGE_CHILDREN, &usage);
    return 1e3 * (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

int main(int argc, char **argv)
{
    static double wall_ms[MOST_RUNS];
    static double cpu_ms[MOST_RUNS];
    posix_spawn_file_actions_t actions;
    char **command = argv + 2;
    double ended_ns = 0;

    REQUIRE(argc > 2);
    const long count = number_argument(argv[1]);
    while (*command && strchr(*command, '='))
        REQUIRE(putenv(*command++) == 0);
    REQUIRE(*command && count > 0 && count <= MOST_RUNS);
    REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0); /* a collector detaches itself */
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);

    for (long run = 0; run < count; run++) {
        const double cpu_before_ms = children_cpu_ms();
        const double start_ns = now_ns();
        pid_t child;
        int status;

        REQUIRE(posix_spawnp(&child, *command, &actions, NULL, command, environ) == 0);
        REQUIRE(waitpid(child, &status, 0) == child && status == 0);
        ended_ns = now_ns();
        while (waitpid(-1, NULL, __WALL) > 0)
            continue;
        wall_ms[run] = (ended_ns - start_ns) / 1e6;
        cpu_ms[run] = children_cpu_ms() - cpu_before_ms;
    }
    printf("{\"wall_ms\": %.4f, \"cpu_ms\": %.4f, \"ended_ms\": %.3f}\n", median(wall_ms, count),
           median(cpu_ms, count), ended_ns / 1e6);
    return 0;
}
