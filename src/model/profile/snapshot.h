/* snapshot.h - writes the journal that ranks objects by charge. */
#pragma once

#include "model/profile/emitter.h"

/* One log's samples so far, kept up as they come so that a snapshot need not walk the call tree. */
struct hc_log_tally {
    GArray *by_object;
    GArray *by_node; /* of struct hc_weight */
    guint64 additions;
    guint64 samples;
    guint64 lost;
    bool lacks_nodes; /* a sweep has dropped some that had samples */
};

void hc_log_tally_init(struct hc_log_tally *tally);
void hc_log_tally_clear(struct hc_log_tally *tally);
void hc_log_tally_add(struct hc_log_tally *tally, const struct hc_catalog *catalog,
                      const struct hc_sample *sample);
void hc_log_tally_sweep(struct hc_log_tally *tally, const struct hc_sweep *sweep);

/* The top 20 of the log's objects. A frame that is named late counts under its first name. */
void hc_emit_interim_snapshot(struct hc_emitter *emitter, const struct hc_log_tally *tally,
                              const struct hc_window *window);

/* All of them that the catalog still has, and the call edges. */
void hc_emit_full_snapshot(struct hc_emitter *emitter, const struct hc_log_tally *tally,
                           struct hc_catalog *catalog, const struct hc_window *window);
