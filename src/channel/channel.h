/*
 * channel.h - the memory that a process tree shares with its collector.
 *
 * It is a System V segment, mode 0600, marked for removal as soon as it is made. So it needs no
 * descriptor and no file, crosses fork whatever privileges were dropped, and vanishes with its
 * last user however that one dies. Descendants find it through HC_CHANNEL_VARIABLE.
 *
 * Signals: hc_channel_wake() and the futex calls may run in a handler.
 */
#pragma once

#include "channel/panel.h"
#include "core/ring.h"

#include <limits.h>
#include <sys/types.h>

#define HC_CHANNEL_VARIABLE "HOTCHARGE_CHANNEL"

/*
 * Under a bare preload the first process runs `hotcharge collect ADDRESS`, detached, with its own
 * environment, folder and stderr, and waits until the collector is no longer HC_COLLECTOR_STARTING.
 */
#define HC_COLLECT_COMMAND "collect"

/* The program exports this symbol, and the library does nothing in a process that has it. */
#define HC_PROGRAM_MARKER hotcharge_is_the_profiler

enum hc_collector_state {
    HC_COLLECTOR_STARTING,
    HC_COLLECTOR_RUNNING,
    HC_COLLECTOR_REPORTED, /* the report is out, and the log is closed unless daemons live on */
};

enum hc_loss_cause {
    HC_LOST_RING_FULL,
    HC_LOST_LEDGER_BUSY, /* recorded in the profile, but missed by its process's own ledger */
    HC_LOSSES,
};

struct hc_channel {
    uint64_t token; /* random: tells this segment from a later one with the same id */
    _Atomic int32_t first_pid;
    _Atomic int32_t collector_pid;
    _Atomic uint32_t first_waits_for_report; /* not under `hotcharge run`, which outlasts it */
    _Atomic uint32_t collector_state;        /* a futex */
    _Atomic uint32_t heartbeat; /* the collector adds to it at least every HC_HEARTBEAT_MS */
    _Atomic uint32_t doorbell;  /* a futex that the collector sleeps on */
    _Atomic uint32_t processes; /* the last number given to a process image */
    _Atomic uint64_t lost_samples[HC_LOSSES];
    char log_setting[PATH_MAX]; /* HOTCHARGE_JITLOG, as descendants inherit it */
    struct hc_panel panels[HC_PANELS];
    struct hc_ring ring;
};

enum { HC_HEARTBEAT_MS = 50, HC_CHANNEL_ADDRESS_BYTES = 48 };

struct hc_channel_handle {
    struct hc_channel *shared;
    int segment;
    char address[HC_CHANNEL_ADDRESS_BYTES]; /* the value for HC_CHANNEL_VARIABLE */
};

/* Returns 0 or a negative errno value. */
int hc_channel_create(struct hc_channel_handle *handle);

/* The same: -ESRCH if its run is over, and -EXDEV if it is in another IPC namespace. */
int hc_channel_attach(struct hc_channel_handle *handle, const char *address);

/*
 * For a process that was given no address: attaches to the unfinished run that the caller or its
 * nearest ancestor began. One with another log will not do, unless `log_setting` is NULL.
 */
bool hc_channel_attach_to_ancestors(struct hc_channel_handle *handle, const char *log_setting);

/* The same, for a segment that is known to be in use by the process in question. */
int hc_channel_attach_segment(struct hc_channel_handle *handle, int segment);

void hc_channel_detach(struct hc_channel_handle *handle);

/* How many processes have it mapped, the caller included. */
int hc_channel_users(const struct hc_channel_handle *handle);

void hc_channel_wake(struct hc_channel *channel);

/* Whether the caller is known to be in a pid namespace below the creator's. */
bool hc_channel_is_from_outside(const struct hc_channel_handle *handle);
