/* channel.h - the memory that a process tree shares with its collector. */
#pragma once

#include "base/futex.h"
#include "base/ring.h"
#include "channel/execs.h"
#include "channel/panel.h"
#include "channel/records.h"

#include <limits.h>

/* Gives descendants the channel's address. */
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
    uint64_t token;         /* random: tells this segment from a later one with the same id */
    uint32_t pid_namespace; /* the inode of its creator's; 0 if unknown */
    uint32_t is_recording;  /* of a part of the first process's life, to `log_setting` alone */
    _Atomic int32_t first_pid;
    _Atomic int32_t collector_pid;
    _Atomic uint32_t first_waits_for_report; /* not under `hotcharge run`, which outlasts it */
    _Atomic uint32_t collector_state;        /* a futex */
    _Atomic uint32_t heartbeat;              /* the collector adds to it whenever it wakes */
    _Atomic uint32_t doorbell;               /* a futex that the collector sleeps on */
    _Atomic uint32_t collector_dozes;        /* if not, it wakes by itself within HC_HEARTBEAT_MS */
    _Atomic uint32_t processes;              /* the last number given to a process image */
    _Atomic uint64_t lost_samples[HC_LOSSES];
    _Atomic uint64_t refused[HC_RECORD_TYPES]; /* events that found no room when they happened */
    char log_setting[PATH_MAX];                /* HOTCHARGE_JITLOG, as descendants inherit it */
    struct hc_control control;
    struct hc_execs execs;
    struct hc_ring ring;
};

enum { HC_HEARTBEAT_MS = 50 };

/* May set errno. */
static inline void hc_channel_wake(struct hc_channel *channel)
{
    atomic_fetch_add(&channel->doorbell, 1);
    hc_futex_wake_all(&channel->doorbell);
}

/* For a record that should be read within HC_HEARTBEAT_MS. Amid many, none pays for a wake-up. */
static inline void hc_channel_end_doze(struct hc_channel *channel)
{
    if (atomic_exchange(&channel->collector_dozes, false))
        hc_channel_wake(channel);
}
