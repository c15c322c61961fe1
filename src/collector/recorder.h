/* recorder.h - builds a profile from the records of a process tree. */
#pragma once

#include "channel/channel.h"
#include "collector/heat.h"
#include "collector/naming.h"
#include "collector/sources.h"
#include "collector/tree.h"

struct hc_recorder {
    struct hc_profile *profile;
    struct hc_tree *tree;
    struct hc_channel *channel;
    struct hc_namer *namer;
    struct hc_sources *sources;
    struct hc_heat heat;
    GHashTable *images;                     /* the live ones, by number */
    GHashTable *legacies;                   /* by number, of those that have ended too */
    const struct hc_process *first_process; /* NULL until it is heard from or assumed */
    pid_t first_pid;
    uint64_t start_ns;
    uint64_t latest_record_ns; /* since the start */
    unsigned processors;
};

void hc_recorder_init(struct hc_recorder *recorder, struct hc_channel *channel, pid_t first_pid,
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

/* Brings the profile's times, losses, late names and fingerprints up to date. */
void hc_recorder_update_run(struct hc_recorder *recorder, uint64_t wall_ns);
