/* snapshot.h - writes the journal that ranks objects by charge. */
#pragma once

#include "profile/emitter.h"

/* A `full` one has every object and the call edges; another has the top 20. */
void hc_emit_snapshot(struct hc_emitter *emitter, const struct hc_profile *profile, bool full);
