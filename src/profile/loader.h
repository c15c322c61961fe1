/* loader.h - the state of one log's loading, shared by load.c and load_ops.c. */
#pragma once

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

struct hc_loader {
    struct hc_profile *profile;
    char *name;
    struct hc_jitlog_reader *reader;
    struct hc_arguments arguments;
    guint8 ops[G_MAXUINT16 + 1]; /* the log's number for an op gives its enum hc_op, or HC_OPS */
    GHashTable *ids[HC_ID_KINDS];
    GPtrArray *nodes_in_order; /* nodes 1, 2, ...: far quicker to look up than in `ids` */
    struct hc_merge *merge;

    guint64 trace;
    bool in_our_trace;
    bool seen_our_trace;
    struct hc_compile *compile; /* the latest trace's, or NULL */
    guint64 tick_ns;

    struct hc_run earlier; /* of the logs before this one */
    struct hc_run run;     /* of this one; the command is NULL until it is known */
    guint64 lost_earlier;
    guint64 lost;
    guint64 bytes_kept; /* of text and code, at most */

    bool in_snapshot;
    GArray *pending_charges;
    GArray *charges; /* those now in the profile */
};

/* Applies the op whose arguments have just been split. A fault is left in their `error`. */
void hc_load_op(struct hc_loader *loader, enum hc_op op);

/* Makes the snapshot that is being read, if any, the profile's latest. */
void hc_load_snapshot_end(struct hc_loader *loader);
