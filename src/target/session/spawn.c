#include "target/session/spawn.h"

#include "base/futex.h"
#include "base/pages.h"
#include "target/base/libc.h"
#include "target/common/messages.h"
#include "target/session/environment.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { GO_BETWEEN_STACK_BYTES = 64 * 1024, LONGEST_START_MS = 5000, MOST_CLOSED_SINGLY = 1 << 16 };

struct launch {
    char program[PATH_MAX + sizeof HC_BINDIR_FROM_LIBDIR + sizeof "/hotcharge"];
    char *arguments[5]; /* the first is filled in with `program` */
    char **environment;
    const int *input_and_output; /* NULL for a program that has only the host's stderr */
    pid_t pid;
};

static void find_program(const char *library, struct launch *launch)
{
    char folder[PATH_MAX] = "/";

    if (realpath(library, folder))
        *strrchr(folder, '/') = '\0';

    bool in_build_tree = strcmp(basename(folder), ".libs") == 0;
    snprintf(launch->program, sizeof launch->program, "%s/%s/hotcharge", folder,
             in_build_tree ? ".." : HC_BINDIR_FROM_LIBDIR);
    launch->arguments[0] = launch->program;
}

/* Holding the host's other descriptors would keep its pipes from ever closing. */
static void keep_only_standard_descriptors(const int *input_and_output)
{
    if (input_and_output) {
        /* Copied first, as either may have a standard descriptor's number. */
        int input = fcntl(input_and_output[0], F_DUPFD, STDERR_FILENO + 1);
        int output = fcntl(input_and_output[1], F_DUPFD, STDERR_FILENO + 1);

        dup2(input, STDIN_FILENO);
        dup2(output, STDOUT_FILENO);
        close(STDERR_FILENO);
    } else {
        close(STDIN_FILENO);
        close(STDOUT_FILENO);
    }
    /* Not closefrom(), which aborts where it has neither this call nor /proc. */
    if (close_range(STDERR_FILENO + 1, UINT_MAX, 0) < 0)
        for (int descriptor = STDERR_FILENO + 1; descriptor < MOST_CLOSED_SINGLY; descriptor++)
            close(descriptor);
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

/* Soft limits that were cut to fit the host need not fit the collector. */
static void lift_soft_limits(void)
{
    static const int resources[] = {RLIMIT_AS, RLIMIT_DATA, RLIMIT_NOFILE, RLIMIT_STACK};
    struct rlimit limit;

    for (size_t i = 0; i < sizeof resources / sizeof *resources; i++)
        if (getrlimit(resources[i], &limit) == 0)
            setrlimit(resources[i], &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/* Starts the program and ends, which leaves it an orphan. The status is an errno value. */
__attribute__((no_sanitize("address"))) static int go_between(void *argument)
{
    struct launch *launch = argument;

    setsid();
    lift_soft_limits();
    keep_only_standard_descriptors(launch->input_and_output);
    return hc_libc.posix_spawn(&launch->pid, launch->program, NULL, NULL, launch->arguments,
                               launch->environment);
}

/* The go-between has no exit signal, so the host gets no SIGCHLD and its wait() cannot see it. */
static int launch_detached(struct launch *launch)
{
    char *stack = hc_map(GO_BETWEEN_STACK_BYTES);
    int is_subreaper = 0;
    int status = 0;

    if (!stack)
        return errno;

    hc_signal_set mask = hc_change_mask(SIG_SETMASK, HC_ALL_SIGNALS);
    hc_libc.prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
    if (is_subreaper) /* the orphan would come to the host */
        hc_libc.prctl(PR_SET_CHILD_SUBREAPER, 0);

    pid_t pid = clone(go_between, stack + GO_BETWEEN_STACK_BYTES, CLONE_VM | CLONE_VFORK, launch);
    if (pid < 0 && errno == EINVAL) /* qemu-user makes no child without an exit signal */
        pid = clone(go_between, stack + GO_BETWEEN_STACK_BYTES, CLONE_VM | CLONE_VFORK | SIGCHLD,
                    launch);

    int error = pid < 0 ? errno : waitpid(pid, &status, __WALL) < 0 ? 0 : WEXITSTATUS(status);

    if (is_subreaper)
        hc_libc.prctl(PR_SET_CHILD_SUBREAPER, 1);
    hc_change_mask(SIG_SETMASK, mask);
    munmap(stack, GO_BETWEEN_STACK_BYTES);
    return error;
}

/* Until the collector has attached, an exec or a kill would take the channel with it. */
static bool wait_until_serving(struct hc_channel *channel, pid_t collector)
{
    uint64_t deadline = hc_nanoseconds(CLOCK_MONOTONIC) + LONGEST_START_MS * 1000000ULL;

    while (channel->collector_state == HC_COLLECTOR_STARTING) {
        if (hc_nanoseconds(CLOCK_MONOTONIC) > deadline ||
            (kill(collector, 0) < 0 && errno == ESRCH))
            return false;
        hc_futex_wait(&channel->collector_state, HC_COLLECTOR_STARTING, HC_HEARTBEAT_MS);
    }
    return true;
}

/* After unshare(CLONE_NEWPID), the first child is process 1, and no other can follow its end. */
static bool children_get_another_pid_namespace(void)
{
    const char *for_children = "/proc/self/ns/pid_for_children";
    struct stat own;
    struct stat theirs;

    return stat("/proc/self/ns/pid", &own) == 0 && lstat(for_children, &theirs) == 0 &&
           (stat(for_children, &theirs) < 0 || theirs.st_ino != own.st_ino);
}

/* Every orphan is a child of process 1, and none outlives it. */
static bool can_leave_orphan(void)
{
    return getpid() != 1 && !children_get_another_pid_namespace();
}

bool hc_spawn_collector(const char *library, struct hc_channel_handle *channel)
{
    /* A recording ends before its process does, which can then wait for the orphan. */
    if (!can_leave_orphan() && !(channel->shared->is_recording && getpid() == 1)) {
        hc_say("no profile: as process 1 or its parent, start the program with `hotcharge run`");
        return false;
    }

    struct launch launch = {.arguments = {NULL, HC_COLLECT_COMMAND, channel->address},
                            .environment = hc_environment_without_preload()};

    find_program(library, &launch);

    int error = launch.environment ? launch_detached(&launch) : ENOMEM;
    if (error) {
        hc_say("no profile: cannot start %s: %s", launch.program, strerror(error));
        return false;
    }
    if (!wait_until_serving(channel->shared, launch.pid)) {
        hc_say("no profile: %s did not start collecting", launch.program);
        return false;
    }
    return true;
}

bool hc_spawn_distiller(int log, int output, pid_t *pid)
{
    Dl_info ourselves;
    struct launch launch = {.arguments = {NULL, "export", "--format=warm", "-"},
                            .environment = hc_environment_without_preload(),
                            .input_and_output = (int[]){log, output}};

    if (!launch.environment || !can_leave_orphan() || !dladdr(hc_spawn_distiller, &ourselves))
        return false;
    find_program(ourselves.dli_fname, &launch);

    int error = launch_detached(&launch);
    *pid = launch.pid;
    return !error && launch.pid > 0;
}
