/*
 * recorder.h - fills the open window with what sources report. It knows nothing of where that comes
 * from, nor of sinks. Stacks reach it through image.h. Times are since `start_ns`.
 */
#pragma once

#include "collector/naming/fingerprints.h"
#include "collector/naming/naming.h"
#include "collector/sources/last_stack.h"
#include "collector/system/clock.h"
#include "model/profile/heat.h"

struct hc_recorder {
    struct hc_catalog *catalog;
    struct hc_window window; /* the open one */
    struct hc_last_stack last_stack;
    struct hc_heat heat;
    struct hc_namer *namer;
    struct hc_fingerprints *fingerprints;
    const struct hc_process *first_process; /* NULL until a source has named it */
    uint64_t start_ns;

    /* What windows have been told so far. */
    struct hc_weight sampled;
    struct hc_cpu_time cpu;
};

void hc_recorder_init(struct hc_recorder *recorder, struct hc_catalog *catalog,
                      struct hc_symbols *symbols, uint64_t start_ns);
void hc_recorder_clear(struct hc_recorder *recorder);

void hc_recorder_set(struct hc_recorder *recorder, uint64_t time_ns, enum hc_setting_id id,
                     double value);

/* Takes every setting but `total`, which belongs to the ledger that it came from. */
void hc_recorder_adopt_settings(struct hc_recorder *recorder, uint64_t time_ns,
                                const double settings[HC_NUMERIC_SETTINGS]);

const struct hc_process *hc_recorder_add_process(struct hc_recorder *recorder,
                                                 const struct hc_process *parent, pid_t pid,
                                                 const char *command);
void hc_recorder_set_first_process(struct hc_recorder *recorder, const struct hc_process *process);

void hc_recorder_count_damage(struct hc_recorder *recorder, uint64_t records);

/* Brings the window's times and fingerprints up to date. `cpu` is the whole run's so far. */
void hc_recorder_update_window(struct hc_recorder *recorder, uint64_t wall_ns,
                               struct hc_cpu_time cpu);

/* Keeps all that is alive; then, once the sweep has been traced, lets go of the rest. */
void hc_recorder_keep(const struct hc_recorder *recorder, struct hc_sweep *sweep);
void hc_recorder_sweep(struct hc_recorder *recorder, const struct hc_sweep *sweep);
