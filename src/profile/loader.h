/* loader.h - the state of one log's loading, shared by load.c and load_ops.c. */
#pragma once

#include "jitlog/headroom.h"
#include "profile/arguments.h"
#include "profile/ops.h"
#include "profile/profile.h"

/* The things that a log numbers, each kind apart. */
enum hc_id_kind {
    HC_ID_MODULE,
    HC_ID_OBJECT,
    HC_ID_SITE,
    HC_ID_NODE,
    HC_ID_PROCESS,
    HC_ID_THREAD,
    HC_ID_COMPILE,
    HC_ID_KINDS,
};

struct hc_pending_charge {
    struct hc_object *object;
    double charge;
    double share;
};

/*
 * Rows are added in batches. Each names a node that is seldom in the processor's cache, and waiting
 * for one at a time would be half the cost of loading a long log.
 */
enum { HC_ROWS_A_BATCH = 64 };

struct hc_row_batch {
    struct hc_row rows[HC_ROWS_A_BATCH]; /* with no node yet */
    guint32 node_ids[HC_ROWS_A_BATCH];
    guint count;
    struct hc_weight weight; /* their sum */
};

struct hc_loader {
    struct hc_profile *profile;
    char *name;
    struct hc_jitlog_reader *reader;
    struct hc_arguments arguments;
    guint8 ops[G_MAXUINT16 + 1]; /* the log's number for an op gives its enum hc_op, or HC_OPS */
    GHashTable *ids[HC_ID_KINDS];
    GPtrArray *nodes_in_order; /* nodes 1, 2, ...: far quicker to look up than in `ids` */
    struct hc_merge *merge;
    void (*observer)(void *context); /* or NULL */
    void *observer_context;

    guint64 trace;
    bool in_our_trace;
    bool seen_our_trace;
    struct hc_compile *compile; /* the latest trace's, or NULL */
    guint64 tick_ns;
    struct hc_row_batch batch;

    struct hc_run earlier; /* of the logs before this one */
    struct hc_run run;     /* of this one; the command is NULL until it is known */
    guint64 lost_earlier;
    guint64 lost;
    guint64 bytes_kept; /* of text and code, at most */
    struct hc_headroom headroom;

    bool in_snapshot;
    GArray *pending_charges;
    GArray *charges; /* those now in the profile */
};

/* Applies the op whose arguments have just been split. A fault is left in their `error`. */
void hc_load_op(struct hc_loader *loader, enum hc_op op);

/* Adds the rows that wait in the batch to the profile. */
void hc_load_batch_end(struct hc_loader *loader);

/* Makes the snapshot that is being read, if any, the profile's latest. */
void hc_load_snapshot_end(struct hc_loader *loader);
