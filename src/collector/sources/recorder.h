/* recorder.h - fills windows from the records of a process tree. It knows nothing of sinks. */
#pragma once

#include "channel/channel.h"
#include "collector/naming/fingerprints.h"
#include "collector/naming/naming.h"
#include "collector/sources/losses.h"
#include "collector/sources/tree.h"
#include "model/profile/heat.h"

struct hc_recorder {
    struct hc_catalog *catalog;
    struct hc_window window; /* the open one */
    struct hc_heat heat;
    struct hc_tree *tree;
    struct hc_channel *channel;
    struct hc_namer *namer;
    struct hc_fingerprints *fingerprints;
    GHashTable *images;                     /* the live ones, by number */
    GHashTable *ancestors;                  /* by number: those, and the last that ended */
    GQueue ended_images;                    /* their numbers, oldest first */
    const struct hc_process *first_process; /* NULL until it is heard from or assumed */
    pid_t first_pid;
    uint64_t start_ns;
    uint64_t latest_record_ns; /* since the start */
    uint64_t clock_ns;         /* since the start, when it was last read */
    unsigned processors;

    /* What windows have been told so far. */
    struct hc_weight sampled;
    struct hc_cpu_time cpu;
    struct hc_losses_told losses;
};

void hc_recorder_init(struct hc_recorder *recorder, struct hc_catalog *catalog,
                      struct hc_symbols *symbols, struct hc_channel *channel, pid_t first_pid,
                      uint64_t start_ns);
void hc_recorder_clear(struct hc_recorder *recorder);

/* Takes every setting but `total`, which belongs to the ledger that it came from. */
void hc_recorder_adopt_settings(struct hc_recorder *recorder, uint64_t time_ns,
                                const double settings[HC_NUMERIC_SETTINGS]);

/* Logs the first process on its behalf, unless it has spoken for itself. */
void hc_recorder_assume_first(struct hc_recorder *recorder, const char *command);

/* An hc_record_visitor, for sound records. */
void hc_recorder_take(const struct hc_record *record, struct hc_binary *binary, void *recorder);

void hc_recorder_count_damage(struct hc_recorder *recorder, uint64_t records);

/* Brings the window's times, losses, late names and fingerprints up to date. */
void hc_recorder_update_window(struct hc_recorder *recorder, uint64_t wall_ns);

/* Keeps all that is alive; then, once the sweep has been traced, lets go of the rest. */
void hc_recorder_keep(const struct hc_recorder *recorder, struct hc_sweep *sweep);
void hc_recorder_sweep(struct hc_recorder *recorder, const struct hc_sweep *sweep);
