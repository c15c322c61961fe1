#include "cli/attachable.h"

#include "cli/remote.h"
#include "collector/collector.h"
#include "collector/sources/perf_clocks.h"
#include "collector/system/clock.h"
#include "collector/system/procfs.h"
#include "collector/system/tasks.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>

static char *why_hidden(pid_t pid)
{
    if (kill(pid, 0) < 0)
        return g_strdup("it is another user's; run as that user, or as root");
    return g_strdup("the kernel lets only root (CAP_SYS_PTRACE) read it, as it has changed its "
                    "user or group, has capabilities, or is not dumpable; use sudo");
}

/* A main thread that has left the others running has no memory to show. */
static char *why_unreadable(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/exe", pid);
    unsigned char identity[EI_NIDENT] = {[EI_CLASS] = ELFCLASS64};
    char target = 0;

    if (readlink(path, &target, 1) < 0)
        return errno == ENOENT && kill(pid, 0) == 0
                   ? g_strdup("it is a kernel thread, or its main thread has ended")
                   : why_hidden(pid);

    int program = open(path, O_RDONLY | O_CLOEXEC);
    bool is_narrow = read(program, identity, sizeof identity) == sizeof identity &&
                     identity[EI_CLASS] == ELFCLASS32;
    close(program);
    return is_narrow ? g_strdup("it is a 32-bit program, whose stacks cannot be walked") : NULL;
}

static char *why_taken(pid_t pid)
{
    struct hc_remote remote;

    if (!hc_remote_open(&remote, pid, NULL))
        return NULL;

    bool has_collector = hc_remote_collector(&remote) != 0;
    hc_remote_close(&remote);
    return has_collector
               ? g_strdup_printf("it is being profiled already; see `hotcharge top %d`", pid)
               : NULL;
}

static char *why_refused(pid_t pid)
{
    int error = hc_perf_probe(0);

    if (error)
        return hc_perf_refusal_text(error);
    error = hc_perf_probe(pid);
    if (error == EACCES || error == EPERM)
        return why_hidden(pid);
    return error && error != ESRCH ? hc_perf_refusal_text(error) : NULL;
}

static char *why_not(pid_t pid)
{
    pid_t process = hc_process_of_thread(pid);

    if (process && process != pid)
        return g_strdup_printf("that is a thread; attach to its process, %d", process);
    if (pid == getpid())
        return g_strdup("that is this command itself");
    if (hc_process_is_dead(pid))
        return g_strdup("it has ended, and is a zombie until its parent waits for it");
    return why_unreadable(pid) ?: why_taken(pid) ?: why_refused(pid);
}

bool hc_is_attachable(pid_t pid, GError **error)
{
    if (kill(pid, 0) < 0 && errno == ESRCH) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "there is no process %d", pid);
        return false;
    }

    g_autofree char *why = why_not(pid);
    if (why)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_PERM, "cannot attach to process %d: %s", pid,
                    why);
    return !why;
}

bool hc_attach_prepare(struct hc_collection *job, GError **error)
{
    int failure = hc_channel_create(&job->channel);

    if (failure)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
                    "cannot make System V shared memory: %s", g_strerror(-failure));
    else
        job->channel.shared->first_pid = job->first_pid;
    return !failure;
}

int hc_attach_and_collect(struct hc_collection *job, const double settings[HC_NUMERIC_SETTINGS])
{
    sigset_t blocked;

    sigfillset(&blocked);
    sigdelset(&blocked, SIGTSTP);
    sigdelset(&blocked, SIGQUIT);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    job->attach_with = settings;
    hc_collection_schedule(job, settings);
    job->start_ns = hc_monotonic_ns();
    return hc_collect(job);
}
