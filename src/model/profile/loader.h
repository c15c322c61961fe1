/* loader.h - the state of one log's loading, shared by load.c and the load_* files. */
#pragma once

#include "model/jitlog/headroom.h"
#include "model/profile/arguments.h"
#include "model/profile/log_observer.h"
#include "model/profile/ops.h"
#include "model/profile/profile.h"
#include "model/profile/series.h"

/*
 * Samples are added in batches. Each names a node that is seldom in the processor's cache, and
 * waiting for one at a time would be half the cost of loading a long log.
 */
enum { HC_SAMPLES_A_BATCH = 64 };

struct hc_sample_batch {
    struct hc_sample samples[HC_SAMPLES_A_BATCH]; /* with no node yet */
    guint32 node_ids[HC_SAMPLES_A_BATCH];
    guint count;
};

struct hc_loader {
    struct hc_profile *profile;
    struct hc_catalog *catalog;
    struct hc_window window; /* what has been read, and not yet added to the profile */
    char *name;
    struct hc_jitlog_reader *reader;
    struct hc_arguments arguments;
    guint8 ops[G_MAXUINT16 + 1]; /* the log's number for an op gives its enum hc_op, or HC_OPS */
    GHashTable *ids[HC_FINGERPRINTS];
    GPtrArray *nodes_in_order; /* nodes 1, 2, ...: far quicker to look up than in `ids` */
    struct hc_log_observer observer;
    bool keeps_sums;

    /* Of the logs before this one. */
    struct hc_merge *merge;
    GHashTable *rebuilt; /* their objects that stand for this log's, but are other machine code */
    struct hc_series_set *series_set; /* NULL for a log that is loaded alone */
    bool earlier_have_ended;
    bool earlier_have_kernel_times;
    bool keeps_earlier_command;
    bool keeps_earlier_period;
    guint earlier_waits;

    /* What this log has said so far. */
    guint64 series;
    bool is_only_series;
    guint64 start_ns;
    guint64 flush_ns;
    guint64 user_ns;
    guint64 system_ns;
    guint64 lost;
    guint16 machine; /* as in struct hc_compile */
    bool has_command;
    bool has_forgotten;
    bool has_ended;

    guint64 trace;
    bool in_our_trace;
    bool seen_our_trace;
    struct hc_compile *compile; /* the latest trace's, or NULL */
    struct hc_sample_batch batch;
    GArray *snapshot; /* the charges of the one that is being read, or NULL */
    guint waits_when_shortened;
    guint64 note_bytes;
    guint64 note_counts;
    guint64 lost_earlier;
    struct hc_headroom headroom;
};

/* Adds the window to the profile, shows it to the observer, and starts the next. */
void hc_load_window_end(struct hc_loader *loader);

/* Applies the op whose arguments have just been split. A fault is left in their `error`. */
void hc_load_op(struct hc_loader *loader, enum hc_op op);

/* Adds the samples that wait in the batch to the window. */
void hc_load_batch_end(struct hc_loader *loader);

/* Gives the window the snapshot that is being read. Returns false if there is none. */
bool hc_load_snapshot_end(struct hc_loader *loader);
