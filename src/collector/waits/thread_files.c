#include "collector/waits/thread_files.h"

#include "collector/system/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { PATH_BYTES = 64 };

struct hc_thread_files hc_thread_files_of(pid_t pid, pid_t tid)
{
    return (struct hc_thread_files){pid, tid, -1, -1};
}

void hc_thread_files_close(struct hc_thread_files *files)
{
    if (files->schedstat >= 0)
        close(files->schedstat);
    if (files->system_call >= 0)
        close(files->system_call);
    files->schedstat = files->system_call = -1;
}

/* The log and the modules' files need theirs more. */
static bool can_be_spared(int descriptor)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)descriptor < limit.rlim_cur / 2;
}

/* Keeps the file open in `kept` if it can. Sets errno on failure. */
static bool read_file(const struct hc_thread_files *files, const char *name, int *kept, char *text,
                      size_t room)
{
    int descriptor = *kept;

    if (descriptor < 0) {
        char path[PATH_BYTES];

        snprintf(path, sizeof path, "/proc/%d/task/%d/%s", files->pid, files->tid, name);
        descriptor = open(path, O_RDONLY | O_CLOEXEC);
        if (descriptor < 0)
            return false;
        if (can_be_spared(descriptor))
            *kept = descriptor;
    }

    ssize_t size = pread(descriptor, text, room - 1, 0);
    if (*kept < 0)
        close(descriptor);
    text[MAX(size, 0)] = '\0';
    return size >= 0;
}

bool hc_read_schedstat(struct hc_thread_files *files, struct hc_schedstat *counts)
{
    char text[96];
    char *next = text;

    if (!read_file(files, "schedstat", &files->schedstat, text, sizeof text))
        return false;
    counts->run_ns = strtoull(next, &next, 10);
    counts->queued_ns = strtoull(next, &next, 10);
    counts->turns = strtoull(next, &next, 10);
    return true;
}

bool hc_schedstat_is_kept(const char *path)
{
    g_autofree char *text = NULL;

    return g_file_get_contents(path, &text, NULL, NULL) && !g_str_equal(text, "0 0 0\n");
}

/* The kernel counts from the boot, in ticks that it rounds down. */
static uint64_t monotonic_ns_of(uint64_t ticks)
{
    uint64_t tick_ns = HC_NS_A_SECOND / sysconf(_SC_CLK_TCK);
    uint64_t boot_ns = ticks * tick_ns + tick_ns / 2;
    uint64_t now_ns = hc_monotonic_ns();
    uint64_t age_ns = MAX(hc_clock_ns(CLOCK_BOOTTIME), boot_ns) - boot_ns;

    return now_ns - MIN(age_ns, now_ns);
}

bool hc_read_thread_status(const struct hc_thread_files *files, struct hc_thread_status *status)
{
    enum { FIELDS_TO_START = 20 };
    char text[1024];
    int descriptor = -1;
    bool was_read = read_file(files, "stat", &descriptor, text, sizeof text);

    if (descriptor >= 0)
        close(descriptor);
    if (!was_read)
        return false;

    const char *name = strchr(text, '(');
    const char *field = strrchr(text, ')');
    if (!name || !field || !field[1])
        return false;
    *status = (struct hc_thread_status){.state = field[2]};
    memcpy(status->name, name + 1, MIN((size_t)(field - name - 1), sizeof status->name - 1));
    for (int i = 0; field && i < FIELDS_TO_START; i++)
        field = strchr(field + 1, ' ');
    status->born_ns = field ? monotonic_ns_of(strtoull(field, NULL, 10)) : 0;
    return true;
}

/* The file has "running"; or a number, six arguments unless that is -1, and the two registers. */
enum hc_thread_state_seen hc_read_blocked_call(struct hc_thread_files *files,
                                               struct hc_blocked_call *call)
{
    enum { ARGUMENTS = 6 };
    char text[256];
    char *next = text;

    if (!read_file(files, "syscall", &files->system_call, text, sizeof text))
        return errno == EACCES || errno == EPERM ? HC_SEEN_DENIED : HC_SEEN_GONE;
    if (*text == 'r')
        return HC_SEEN_AWAKE;
    *call = (struct hc_blocked_call){.number = strtol(next, &next, 10)};
    for (size_t i = 0; call->number >= 0 && i < ARGUMENTS; i++) {
        uintptr_t argument = strtoull(next, &next, 16);

        if (i < G_N_ELEMENTS(call->arguments))
            call->arguments[i] = argument;
    }
    call->stack_pointer = strtoull(next, &next, 16);
    call->program_counter = strtoull(next, &next, 16);
    return call->stack_pointer ? HC_SEEN_ASLEEP : HC_SEEN_GONE;
}

char *hc_explain_denial(pid_t pid, int error)
{
    g_autofree char *folder_path = g_strdup_printf("/proc/%d", pid);
    g_autofree char *file_path = g_strdup_printf("/proc/%d/syscall", pid);
    g_autofree char *scope = NULL;
    struct stat folder;
    struct stat file;

    /* The folder is always its user's, but root has the files of one that is not dumpable. */
    if (stat(folder_path, &folder) == 0 && stat(file_path, &file) == 0) {
        if (folder.st_uid != geteuid())
            return g_strdup("a process belongs to another user, which needs CAP_SYS_PTRACE");
        if (file.st_uid != folder.st_uid)
            return g_strdup("a process is not dumpable, which needs CAP_SYS_PTRACE");
    }
    if (error == EPERM &&
        g_file_get_contents("/proc/sys/kernel/yama/ptrace_scope", &scope, NULL, NULL) &&
        *scope != '0')
        return g_strdup_printf("Yama denies the reads, as kernel.yama.ptrace_scope is %s",
                               g_strstrip(scope));
    return g_strdup_printf("the kernel denies the reads (%s); CAP_SYS_PTRACE may allow them",
                           g_strerror(error));
}
