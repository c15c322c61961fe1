/*
 * child.h - runs a command as if nothing stood between it and whoever started us.
 *
 * The command shares our process group. We pass on the signals that reach us alone, stop when it
 * stops, and end as it ended.
 */
#pragma once

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

struct hc_child {
    bool may_be_read; /* by our other children, even under Yama's scope 1. The caller sets it */
    pid_t pid;
    int gate; /* a socket: a byte starts the command, and a failure sends back its errno */

    /* A process in our group that does nothing, and so shows which signals the whole group got. */
    pid_t witness;
    int witness_socket;

    bool was_told_to_end; /* SIGTERM came while the command ran */
};

/* Forks, but does not exec yet, and blocks all our signals. A failure sets errno. */
bool hc_child_prepare(struct hc_child *child, char **argv);

/* Returns 0, or the errno value of the exec. */
int hc_child_start(struct hc_child *child);

/* Returns the wait status. A command that was never started ends at once. */
int hc_child_wait(struct hc_child *child, struct rusage *usage);

/* Dies by the signal in a wait status, if it has one, or returns its exit status. */
int hc_imitate_ending(int status);
