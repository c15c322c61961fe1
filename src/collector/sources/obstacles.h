/* obstacles.h - tells why the library will not sample a program. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct hc_obstacle {
    char *text;     /* the program's name and the reason, to be freed; NULL if there is none */
    bool bars_perf; /* so it cannot be sampled from outside either */
};

/* From the file that execvp() would run. */
struct hc_obstacle hc_obstacle_of_command(const char *program);

/*
 * From the file and the environment of a process, whether or not its loader has finished. One that
 * cannot be read, is in the midst of an exec, or belongs to a run at another address has none.
 */
struct hc_obstacle hc_obstacle_of_process(pid_t pid, const char *channel_address);

/*
 * Whether its program needs no shared library, as with Go's position-independent ones. It may have
 * a loader, which maps the library; but that then does nothing, as the program never calls libc.
 */
bool hc_process_stands_alone(pid_t pid);
