#include "cli/watched_process.h"

#include "cli/attachable.h"
#include "cli/remote.h"
#include "collector/sinks/viewers.h"
#include "collector/system/descriptors.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* It ends when we do, and the terminal's signals do not reach it. */
static int be_own_collector(struct hc_collection *job, pid_t viewer)
{
    double settings[HC_NUMERIC_SETTINGS];

    if (setsid() < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != viewer)
        return EXIT_FAILURE;
    close_range(STDERR_FILENO + 1, ~0U, 0);
    hc_point_at_null(STDIN_FILENO);
    hc_point_at_null(STDOUT_FILENO);
    hc_settings_fill_with_defaults(settings);
    settings[HC_WAITS] = HC_USUAL_WAITS;
    job->report = hc_output_open(HC_REPORT, "/dev/null", job->first_pid, getpid());
    return hc_attach_and_collect(job, settings);
}

static bool starts_running(struct hc_channel *channel, pid_t collector)
{
    while (channel->collector_state == HC_COLLECTOR_STARTING) {
        if (waitpid(collector, NULL, WNOHANG) != 0)
            return false;
        hc_futex_wait(&channel->collector_state, HC_COLLECTOR_STARTING, HC_HEARTBEAT_MS);
    }
    return true;
}

/* Returns the pid of the collector that it has started, or 0. */
static pid_t attach(struct hc_watched_process *process, GError **error)
{
    struct hc_collection job = {.first_pid = process->pid};
    pid_t viewer = getpid();

    if (!hc_is_attachable(process->pid, error) || !hc_attach_prepare(&job, error))
        return 0;

    pid_t collector = fork();
    if (collector == 0)
        _exit(be_own_collector(&job, viewer));

    bool is_running = collector > 0 && starts_running(job.channel.shared, collector);
    process->steered = collector;
    process->token = job.channel.shared->token;
    hc_channel_detach(&job.channel);
    if (!is_running)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
                    "cannot start a collector for process %d", process->pid);
    return is_running ? collector : 0;
}

/* Returns 0 if there is none to watch. */
static pid_t find_collector(struct hc_watched_process *process)
{
    struct hc_remote remote;

    if (!hc_remote_open(&remote, process->pid, NULL))
        return 0;
    *process = (struct hc_watched_process){
        .pid = remote.pid, .steered = remote.pid, .token = remote.channel.shared->token};

    pid_t collector = hc_remote_collector(&remote);
    hc_remote_close(&remote);
    return collector;
}

struct hc_tail *hc_watched_process_connect(struct hc_watched_process *process, GError **error)
{
    pid_t collector = find_collector(process) ?: attach(process, error);

    if (!collector)
        return NULL;

    int socket = hc_viewers_connect(collector, process->token);
    if (socket >= 0)
        return hc_tail_new(socket);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                "cannot reach the collector of process %d: %s", process->pid,
                socket == -ECONNREFUSED ? "it has ended, or is in another network namespace"
                                        : g_strerror(-socket));
    return NULL;
}

static bool reopen(const struct hc_watched_process *process, struct hc_remote *remote,
                   GError **error)
{
    if (!hc_remote_open(remote, process->steered, error))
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
