/*
 * exec.c - lets a new program inherit our signal blocked or ignored, if the host had it so; and
 * tells the collector of it, in case it does not load the library.
 *
 * Signals: these may run in a handler, or in a child of vfork().
 */
#include "base/readable.h"
#include "target/common/next.h"
#include "target/sampler/host_signal.h"
#include "target/session/session.h"
#include "target/wrap/masks.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>

/* What to undo if the caller lives on. */
struct exec_changes {
    struct hc_thread_state *handed_over;
    bool ignores;
    bool is_listed;
};

static struct exec_changes prepare_spawn(void)
{
    struct hc_thread_state *thread = hc_this_thread;
    struct exec_changes changes = {.ignores = hc_host_signal_ignore_for_real()};

    if (thread && getpid() != hc_own_pid) {
        hc_make_mask_real_in_child(thread);
    } else if (thread && hc_host_view_blocks(&thread->host, hc_change_mask(SIG_BLOCK, 0))) {
        hc_host_signal_hand_over(thread);
        changes.handed_over = thread;
    }
    return changes;
}

/* A bad pointer is the kernel's to refuse, and must not fault here. */
static bool is_readable_path(const char *path)
{
    enum { LEAST_PAGE_BYTES = 4096 };

    for (size_t i = 0; i < PATH_MAX; i++) {
        uintptr_t address = (uintptr_t)path + i;

        if ((i == 0 || address % LEAST_PAGE_BYTES == 0) &&
            !hc_word_is_readable(address - address % sizeof address))
            return false;
        if (!path[i])
            return i > 0;
    }
    return false;
}

static struct exec_changes prepare_exec(const char *path)
{
    int saved_errno = errno;

    hc_session_announce_exec(is_readable_path(path) ? path : "?");
    errno = saved_errno;

    struct exec_changes changes = prepare_spawn();

    hc_session_list_exec(getpid());
    changes.is_listed = true;
    return changes;
}

static int undo(struct exec_changes changes, int result)
{
    int saved_errno = errno;

    if (changes.is_listed) {
        hc_session_unlist_exec();
        hc_session_announce_exec("");
    }
    if (changes.ignores)
        hc_host_signal_reinstall();
    if (changes.handed_over)
        hc_host_signal_take_back(changes.handed_over);
    errno = saved_errno;
    return result;
}

static int finish_spawn(struct exec_changes changes, int error, pid_t child, pid_t *wanted)
{
    if (!error)
        hc_session_list_exec(child);
    if (!error && wanted)
        *wanted = child;
    return undo(changes, error);
}

HC_WRAPPER int execve(const char *path, char *const arguments[], char *const environment[])
{
    struct exec_changes changes = prepare_exec(path);

    return undo(changes, hc_next()->execve(path, arguments, environment));
}

HC_WRAPPER int execvpe(const char *file, char *const arguments[], char *const environment[])
{
    struct exec_changes changes = prepare_exec(file);

    return undo(changes, hc_next()->execvpe(file, arguments, environment));
}

HC_WRAPPER int fexecve(int descriptor, char *const arguments[], char *const environment[])
{
    struct exec_changes changes = prepare_exec(NULL);

    return undo(changes, hc_next()->fexecve(descriptor, arguments, environment));
}

HC_WRAPPER int execveat(int folder, const char *path, char *const arguments[],
                        char *const environment[], int flags)
{
    struct exec_changes changes = prepare_exec(path);

    return undo(changes, hc_next()->execveat(folder, path, arguments, environment, flags));
}

HC_WRAPPER int posix_spawn(pid_t *restrict pid, const char *restrict path,
                           const posix_spawn_file_actions_t *restrict actions,
                           const posix_spawnattr_t *restrict attributes,
                           char *const arguments[restrict], char *const environment[restrict])
{
    struct exec_changes changes = prepare_spawn();
    pid_t child = 0;
    int error = hc_next()->posix_spawn(&child, path, actions, attributes, arguments, environment);

    return finish_spawn(changes, error, child, pid);
}

HC_WRAPPER int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                            const posix_spawnattr_t *attributes, char *const arguments[],
                            char *const environment[])
{
    struct exec_changes changes = prepare_spawn();
    pid_t child = 0;
    int error = hc_next()->posix_spawnp(&child, file, actions, attributes, arguments, environment);

    return finish_spawn(changes, error, child, pid);
}

/* Inside libc the rest of the family reaches the kernel without passing the wrappers above. */

HC_WRAPPER int execv(const char *path, char *const arguments[])
{
    return execve(path, arguments, environ);
}

HC_WRAPPER int execvp(const char *file, char *const arguments[])
{
    return execvpe(file, arguments, environ);
}

static int exec_list(__typeof__(execve) *exec, const char *file, const char *first, va_list rest,
                     bool environment_follows)
{
    va_list counted;
    size_t count = 0;

    va_copy(counted, rest);
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);

    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return exec(file, arguments, environment_follows ? va_arg(rest, char **) : environ);
}

#define WRAP_EXEC_LIST(name, exec, environment_follows)                                            \
    HC_WRAPPER int name(const char *file, const char *first, ...)                                  \
    {                                                                                              \
        va_list rest;                                                                              \
                                                                                                   \
        va_start(rest, first);                                                                     \
        int result = exec_list(exec, file, first, rest, environment_follows);                      \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

WRAP_EXEC_LIST(execl, execve, false)
WRAP_EXEC_LIST(execle, execve, true)
WRAP_EXEC_LIST(execlp, execvpe, false)
