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

#include "core/ring.h"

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

enum hc_loss {
    HC_LOST_RING_FULL,
    HC_LOST_LEDGER_BUSY, /* recorded in the profile, but missed by its process's own ledger */
    HC_LOSSES,
};

struct hc_channel {
    uint64_t token;         /* random: tells this segment from a later one with the same id */
    uint64_t pid_namespace; /* the creator's, as hc_pid_namespace() gives it */
    _Atomic int32_t first_pid;
    _Atomic int32_t collector_pid;
    _Atomic uint32_t first_waits_for_report; /* not under `hotcharge run`, which outlasts it */
    _Atomic uint32_t collector_state;        /* a futex */
    _Atomic uint32_t heartbeat; /* the collector adds to it at least every HC_HEARTBEAT_MS */
    _Atomic uint32_t doorbell;  /* a futex that the collector sleeps on */
    _Atomic uint32_t processes; /* the last number given to a process image */
    _Atomic uint64_t lost_samples[HC_LOSSES];
    struct hc_ring ring;
};

enum { HC_HEARTBEAT_MS = 50, HC_CHANNEL_ADDRESS_BYTES = 32 };

struct hc_channel_handle {
    struct hc_channel *shared;
    int segment;
    char address[HC_CHANNEL_ADDRESS_BYTES]; /* the value for HC_CHANNEL_VARIABLE */
};

/* These two return 0 or a negative errno value. */
int hc_channel_create(struct hc_channel_handle *handle);
int hc_channel_attach(struct hc_channel_handle *handle, const char *address);
void hc_channel_detach(struct hc_channel_handle *handle);

/* How many processes have it mapped, the caller included. */
int hc_channel_users(const struct hc_channel_handle *handle);

void hc_channel_wake(struct hc_channel *channel);

/* Identifies the caller's pid namespace; 0 if /proc cannot say. */
uint64_t hc_pid_namespace(void);
