/* remote.h - reads and changes the settings of a running process tree, through its channel. */
#pragma once

#include "common/channel_handle.h"

#include <glib.h>

struct hc_remote {
    pid_t pid; /* of the profiled process, which for `hotcharge run` is its command */
    struct hc_channel_handle channel; /* `collector_pid` is 0 where there is no collector */
    struct hc_panel *panel;
    bool changes_one_process; /* false at first: changes go to the whole tree */
};

/* A run does not end while its channel is open, so close it again soon. */
bool hc_remote_open(struct hc_remote *remote, pid_t pid, GError **error);
void hc_remote_close(struct hc_remote *remote);

/* The pid of its collector; 0 if it has none, as in a VM that wants only triggers, or no longer. */
pid_t hc_remote_collector(const struct hc_remote *remote);

/* A change counts from when it is asked for, as the process makes it before its next sample. */
double hc_remote_get(const struct hc_remote *remote, enum hc_setting_id id);

/* For a setting that hc_panel_can_set(), and a value that hc_setting_accepts(). */
void hc_remote_set(struct hc_remote *remote, enum hc_setting_id id, double value);

void hc_remote_reset(struct hc_remote *remote);
