/*
 * run.c - `hotcharge run`: starts a command with the library preloaded, and a collector beside it.
 *
 * The collector is a process in a session of its own, so that it outlives whatever stops or kills
 * the command's group, and can go on logging daemons after we have returned.
 */
#include "cli/child.h"
#include "cli/commands.h"
#include "cli/lens_flags.h"
#include "cli/preload.h"
#include "cli/run_flags.h"
#include "cli/warm.h"
#include "collector/collector.h"
#include "collector/sources/obstacles.h"
#include "collector/sources/perf_clocks.h"
#include "collector/system/clock.h"
#include "collector/system/descriptors.h"
#include "collector/system/stall.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_NOT_EXECUTABLE = 126, EXIT_NOT_FOUND = 127 };

struct run {
    char **argv;
    struct hc_run_flags flags;
    char *warm_list; /* a temporary file, or NULL */
    struct hc_child child;
    struct hc_collection job;
    pid_t collector;
    int collector_socket;
};

/* execvp() gives EACCES for a folder that it may not search, even if the command is nowhere. */
static bool is_on_path(const char *name)
{
    const char *path = getenv("PATH");
    g_auto(GStrv) folders = g_strsplit(path ? path : "/bin:/usr/bin", ":", 0);

    for (char **folder = folders; *folder; folder++) {
        g_autofree char *file = g_build_filename(*folder, name, NULL);

        if (access(file, F_OK) == 0)
            return true;
    }
    return false;
}

static int explain_exec_failure(const char *name, int error)
{
    bool unknown = !strchr(name, '/') && !is_on_path(name);

    hc_say("cannot run %s: %s", name, unknown ? "command not found" : g_strerror(error));
    return unknown || error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}

/* Returns 0, or the status to exit with after saying why. */
static int start_command(struct run *run)
{
    struct hc_collection *job = &run->job;

    job->first_pid = run->child.pid;
    if (!hc_run_flags_open_outputs(&run->flags, job))
        return EXIT_FAILURE;
    hc_collection_schedule(job, run->flags.settings.values);
    atomic_store(&job->channel.shared->first_pid, job->first_pid);
    hc_announce_collector(job->channel.shared, HC_COLLECTOR_RUNNING);
    job->start_ns = hc_monotonic_ns();

    int error = hc_child_start(&run->child);
    return error ? explain_exec_failure(run->argv[0], error) : 0;
}

static int be_collector(struct run *run, pid_t parent, const char *not_preloaded)
{
    g_autofree char *command = g_strjoinv(" ", run->argv);
    struct hc_supervisor supervisor = {
        .pid = parent,
        .socket = run->collector_socket,
        .command = command,
        .not_preloaded = not_preloaded,
        .settings = run->flags.settings.values,
    };
    struct hc_collection job = run->job;

    setsid();
    close(run->child.gate);
    close(run->child.witness_socket);
    hc_announce_collector(job.channel.shared, HC_COLLECTOR_RUNNING);
    job.supervisor = &supervisor;
    return hc_collect(&job);
}

static void start_collector(struct run *run, const char *not_preloaded)
{
    pid_t self = getpid();

    run->collector = hc_fork_with_socket(&run->collector_socket);
    if (run->collector == 0)
        exit(be_collector(run, self, not_preloaded));
    if (run->collector < 0)
        hc_say("cannot start the collector: %s", g_strerror(errno));
    hc_log_files_forget(run->job.logs);
    hc_output_forget(run->job.report);
    hc_channel_detach(&run->job.channel);
}

/* Waits for the collector's farewell, and leaves it unread. */
static bool is_interrupted_before_farewell(const struct run *run)
{
    sigset_t interrupts;

    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);

    int signals = signalfd(-1, &interrupts, SFD_CLOEXEC);
    struct pollfd sources[] = {{.fd = run->collector_socket, .events = POLLIN},
                               {.fd = signals, .events = POLLIN}};
    poll(sources, G_N_ELEMENTS(sources), -1);
    close(signals);
    return sources[1].revents != 0;
}

static bool command_was_interrupted(const struct run *run, int status)
{
    return run->child.was_told_to_end ||
           (WIFSIGNALED(status) && (WTERMSIG(status) == SIGINT || WTERMSIG(status) == SIGTERM));
}

static void receive_farewell(const struct run *run)
{
    char farewell = 0;

    /* A collector that ends without reading what we sent resets the socket, once. */
    if (recv(run->collector_socket, &farewell, 1, 0) < 0)
        recv(run->collector_socket, &farewell, 1, 0);
    if (!farewell)
        hc_say("the collector was killed, so there is no report and the log stops early");
    if (farewell != HC_COLLECTOR_GOES_ON)
        waitpid(run->collector, NULL, 0);
}

static void await_report(const struct run *run, int status, const struct rusage *usage)
{
    bool is_alive = waitpid(run->collector, NULL, WNOHANG) == 0;

    if (is_alive)
        kill(run->collector, SIGCONT); /* in case someone has stopped it */
    send(run->collector_socket, usage, sizeof *usage, MSG_NOSIGNAL);
    if (is_alive && (command_was_interrupted(run, status) || is_interrupted_before_farewell(run))) {
        /* The terminal does not reach the collector, which may be waiting for a debug file. */
        kill(run->collector, SIGINT);
        if (!hc_wait_unless_stalled(run->collector_socket, run->collector)) {
            hc_say("the collector has stalled; it will finish the log and the report if it can");
            return;
        }
    }
    receive_farewell(run);
}

static bool create_channel(struct hc_channel_handle *channel)
{
    int error = hc_channel_create(channel);

    if (error)
        hc_say("cannot make System V shared memory for the samples: %s", g_strerror(-error));
    else
        setenv(HC_CHANNEL_VARIABLE, channel->address, 1);
    return !error;
}

static void remove_warm_list(struct run *run)
{
    if (run->warm_list)
        unlink(run->warm_list);
    g_clear_pointer(&run->warm_list, g_free);
}

/* NULL unless it can be neither preloaded nor sampled from outside. */
static char *why_not_profiled(const char *program)
{
    struct hc_obstacle obstacle = hc_obstacle_of_command(program);
    g_autofree char *text = obstacle.text;
    /* The first perf event on a machine is slow to open, so this one also spares the collector. */
    int error = text && !obstacle.bars_perf ? hc_perf_probe(0) : 0;
    g_autofree char *refusal = error ? hc_perf_refusal_text(error) : NULL;

    if (!text || !(obstacle.bars_perf || error))
        return NULL;
    hc_say("%s, so it cannot be profiled; its CPU time will show as unseen", text);
    if (refusal)
        hc_say("it could be sampled from outside, but %s", refusal);
    return g_strjoin(", and ", text, refusal, NULL);
}

static int profile_command(struct run *run)
{
    g_autofree char *not_preloaded = why_not_profiled(run->argv[0]);
    struct rusage usage;

    if (!hc_preload_library() || !create_channel(&run->job.channel))
        return EXIT_FAILURE;
    /* The collector counts the channel's users, so the two that we fork here must not get it. */
    madvise(run->job.channel.shared, sizeof(struct hc_channel), MADV_DONTFORK);
    run->child.may_be_read = run->flags.settings.values[HC_WAITS] > 0;
    if (!hc_child_prepare(&run->child, run->argv)) {
        hc_say("cannot start a process: %s", g_strerror(errno));
        return EXIT_FAILURE;
    }
    madvise(run->job.channel.shared, sizeof(struct hc_channel), MADV_DOFORK);

    int failure = start_command(run);
    if (failure) {
        hc_log_files_close(run->job.logs);
        hc_output_close(run->job.report);
        hc_child_wait(&run->child, &usage);
        return failure;
    }
    hc_drop_inherited_descriptors();
    start_collector(run, not_preloaded);

    int status = hc_child_wait(&run->child, &usage);
    remove_warm_list(run); /* as imitating a fatal signal does not return */
    if (run->collector > 0)
        await_report(run, status, &usage);
    return hc_imitate_ending(status);
}

int hc_command_run(int argc, char **argv)
{
    struct run run = {0};
    struct hc_lens_flags lens = {0};
    const struct hc_option options[] = {HC_LENS_OPTIONS(&lens, "The report"), {0}};
    const struct hc_usage usage = {
        .operands = "[--] COMMAND [ARGUMENT...]",
        .description =
            "Profile COMMAND and the processes that it starts, and exit as it did. The report\n"
            "goes to stderr and the log to hotcharge.jitlog; --jitlog '' keeps no log.\n"
            "For either path, - is stdout.",
        .options = options,
        .settings = &run.flags.settings,
        .operand_ends_options = true,
    };

    run.argv = hc_options_parse(&usage, argc, argv);
    if (!run.argv[0])
        hc_usage_error(argv[0], "no command to run");
    run.job.lens = hc_lens_from_flags(argv[0], &lens);
    hc_run_flags_settle(&run.flags, argv[0]);

    g_autofree char *warm_path = hc_take_path(&run.flags.settings, HC_WARM_START, "");
    if (*warm_path)
        run.warm_list = hc_warm_pass_on(warm_path);

    int status = profile_command(&run);
    remove_warm_list(&run);
    hc_run_flags_clear(&run.flags);
    return status;
}
