/* snapshot.h - writes the journal that ranks objects by charge. */
#pragma once

#include "profile/emitter.h"

/*
 * Each object's samples so far, kept up row by row so that a snapshot during the run need not walk
 * the whole call tree. A frame that is named late counts under its first name.
 */
struct hc_running_tally;

struct hc_running_tally *hc_running_tally_new(void);
void hc_running_tally_free(struct hc_running_tally *running);
void hc_running_tally_add(struct hc_running_tally *running, const struct hc_profile *profile,
                          const GArray *rows);

/* The top 20 objects. */
void hc_emit_interim_snapshot(struct hc_emitter *emitter, const struct hc_profile *profile,
                              const struct hc_running_tally *running);

/* Every object, and the call edges. */
void hc_emit_full_snapshot(struct hc_emitter *emitter, const struct hc_profile *profile);
