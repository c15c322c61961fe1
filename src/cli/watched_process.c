#include "cli/watched_process.h"

#include "cli/remote.h"
#include "collector/sinks/viewers.h"

#include <errno.h>

struct hc_tail *hc_watched_process_connect(struct hc_watched_process *process, GError **error)
{
    struct hc_remote remote;

    if (!hc_remote_open(&remote, process->pid, error))
        return NULL;
    *process = (struct hc_watched_process){remote.pid, remote.channel.shared->token};

    pid_t collector = remote.channel.shared->collector_pid;
    hc_remote_close(&remote);

    int socket = collector ? hc_viewers_connect(collector, process->token) : -1;
    if (socket >= 0)
        return hc_tail_new(socket);
    if (!collector)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                    "process %d has no collector to watch, as it writes neither a log nor a "
                    "report; start it with `hotcharge run`, or with HOTCHARGE_JITLOG=/dev/null",
                    process->pid);
    else
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                    "cannot reach the collector of process %d: %s", process->pid,
                    socket == -ECONNREFUSED ? "it has ended, or is in another network namespace"
                                            : g_strerror(-socket));
    return NULL;
}

static bool reopen(const struct hc_watched_process *process, struct hc_remote *remote,
                   GError **error)
{
    if (!hc_remote_open(remote, process->pid, error))
        return false;
    if (remote->channel.shared->token == process->token)
        return true;
    hc_remote_close(remote);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "process %d has left this run",
                process->pid);
    return false;
}

static bool set_in_process(void *process, enum hc_setting_id id, double value, GError **error)
{
    struct hc_remote remote;

    if (!reopen(process, &remote, error))
        return false;
    hc_remote_set(&remote, id, value);
    hc_remote_close(&remote);
    return true;
}

/* The log has only the first process's settings, and only once that has taken a sample. */
static void refresh_from_process(void *process, struct hc_watch *watch)
{
    static const enum hc_setting_id shown[] = {HC_WATERMARK, HC_HALFLIFE, HC_COST, HC_HORIZON};
    struct hc_remote remote;

    if (!reopen(process, &remote, NULL))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++) {
        double value = hc_remote_get(&remote, shown[i]);

        if (hc_setting_accepts(shown[i], value))
            watch->overrides[shown[i]] = value;
    }
    watch->is_paused = hc_remote_get(&remote, HC_PAUSED) != 0;
    hc_remote_close(&remote);
}

struct hc_steering hc_watched_process_steering(struct hc_watched_process *process)
{
    return (struct hc_steering){set_in_process, refresh_from_process, process};
}
