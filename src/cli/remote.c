#include "cli/remote.h"

#include "collector/system/clock.h"
#include "collector/system/procfs.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

G_GNUC_PRINTF(3, 4) static bool fail(GError **error, int cause, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_propagate_error(
        error, g_error_new_valist(G_FILE_ERROR, g_file_error_from_errno(cause), format, arguments));
    va_end(arguments);
    return false;
}

/* The kernel lists a System V segment with its id in place of an inode. */
static bool attach_mapped_channel(struct hc_remote *remote, const char *maps)
{
    g_autoptr(GRegex) segment = g_regex_new(" ([0-9]+) +/SYSV", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match(segment, maps, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *id = g_match_info_fetch(match, 1);

        if (hc_channel_attach_segment(&remote->channel, (int)strtol(id, NULL, 10)) != 0)
            continue;
        remote->panel = hc_panel_find(&remote->channel.shared->control, remote->pid);
        if (remote->panel)
            return true;
        hc_remote_close(remote);
    }
    return false;
}

/* `hotcharge run` is not profiled itself, but its pid is the one that a shell reports. */
static bool attach_through_child(struct hc_remote *remote, pid_t parent)
{
    g_autofree char *name = g_strdup_printf("task/%d/children", parent);
    g_autofree char *command = hc_read_proc_file(parent, "comm", NULL);
    g_autofree char *children = hc_read_proc_file(parent, name, NULL);

    if (g_strcmp0(command, "hotcharge\n") != 0)
        return false;
    for (char *next = children; next && (remote->pid = (pid_t)strtol(next, &next, 10)) > 0;) {
        g_autofree char *maps = hc_read_proc_file(remote->pid, "maps", NULL);

        if (maps && attach_mapped_channel(remote, maps))
            return true;
    }
    return false;
}

bool hc_remote_open(struct hc_remote *remote, pid_t pid, GError **error)
{
    *remote = (struct hc_remote){.pid = pid};
    if (kill(pid, 0) < 0)
        return errno == ESRCH
                   ? fail(error, ENOENT, "there is no process %d", pid)
                   : fail(error, EPERM, "permission denied: process %d is another user's", pid);

    g_autofree char *maps = hc_read_proc_file(pid, "maps", NULL);
    if (!maps)
        return fail(error, EPERM,
                    "permission denied: the memory map of process %d is closed to you", pid);
    if (attach_mapped_channel(remote, maps) || attach_through_child(remote, pid))
        return true;
    if (!strstr(maps, "/libhotcharge.so"))
        return fail(error, ENOENT,
                    "process %d is not being profiled; start it with `hotcharge run`, or give the "
                    "pid of a `hotcharge attach`",
                    pid);
    return fail(error, ENOENT,
                "process %d has the library but cannot be reached: it has not started sampling, or "
                "is in another namespace or another user's run",
                pid);
}

void hc_remote_close(struct hc_remote *remote)
{
    hc_channel_detach(&remote->channel);
    remote->panel = NULL;
}

pid_t hc_remote_collector(const struct hc_remote *remote)
{
    const struct hc_channel *channel = remote->channel.shared;

    return channel->control.profile_has_ended ? 0 : channel->collector_pid;
}

double hc_remote_get(const struct hc_remote *remote, enum hc_setting_id id)
{
    const struct hc_panel *panel = remote->panel;
    const struct hc_order *order = hc_order_in_force(&remote->channel.shared->control, panel, id);

    return order->number > panel->obeyed[id] ? order->value : panel->settings[id];
}

static void post(struct hc_remote *remote, int subject, double value)
{
    hc_order_post(&remote->channel.shared->control,
                  remote->changes_one_process ? remote->panel : NULL, subject, value);
}

void hc_remote_set(struct hc_remote *remote, enum hc_setting_id id, double value)
{
    uint64_t never = 0;

    if (id == HC_PAUSED && value == 0)
        atomic_compare_exchange_strong(&remote->channel.shared->control.first_resume_ns, &never,
                                       hc_monotonic_ns());
    post(remote, id, value);
}

void hc_remote_reset(struct hc_remote *remote)
{
    post(remote, HC_SUBJECT_RESET, 0);
}
