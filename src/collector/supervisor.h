/*
 * supervisor.h - the collector's dealings with `hotcharge run`.
 *
 * That is the parent of both the collector and the first process. Over a socket it sends the first
 * process's struct rusage, and gets a farewell once the report is out.
 */
#pragma once

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

enum hc_farewell { HC_COLLECTOR_ENDS = 'e', HC_COLLECTOR_GOES_ON = 'g' };

struct hc_supervisor {
    pid_t pid;
    int socket;
    const char *command;
    const char *not_preloaded; /* why the command cannot be profiled, or NULL */
    const double *settings;
};

/* For when the first process is dead. False if the supervisor is too. */
bool hc_supervisor_receive_usage(const struct hc_supervisor *supervisor, struct rusage *usage);

void hc_supervisor_say_farewell(const struct hc_supervisor *supervisor, enum hc_farewell farewell);

/* Waits until it has seen the first process end, or until `termination` polls as readable. */
void hc_supervisor_outwait(const struct hc_supervisor *supervisor, pid_t first_pid,
                           int termination);
