#include "collector/supervisor.h"

#include "collector/system/procfs.h"

#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

enum { OUTWAIT_POLL_MS = 1000 };

/* It stops when the command does, and misses a SIGCONT that is sent to the command alone. */
static void wake(const struct hc_supervisor *supervisor)
{
    if (getppid() == supervisor->pid)
        kill(supervisor->pid, SIGCONT);
}

bool hc_supervisor_receive_usage(const struct hc_supervisor *supervisor, struct rusage *usage)
{
    wake(supervisor);
    return recv(supervisor->socket, usage, sizeof *usage, MSG_WAITALL) == sizeof *usage;
}

void hc_supervisor_say_farewell(const struct hc_supervisor *supervisor, enum hc_farewell farewell)
{
    char byte = farewell;

    send(supervisor->socket, &byte, 1, MSG_NOSIGNAL);
}

void hc_supervisor_outwait(const struct hc_supervisor *supervisor, pid_t first_pid, int termination)
{
    struct pollfd sources[] = {
        {.fd = termination, .events = POLLIN},
        {.fd = supervisor->socket, .events = POLLIN},
    };

    while (poll(sources, G_N_ELEMENTS(sources), OUTWAIT_POLL_MS) == 0)
        if (hc_process_is_dead(first_pid))
            wake(supervisor);
}
