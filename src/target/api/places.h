/* places.h - takes places in the object table and gives them back, which a handler cannot do. */
#pragma once

#include "target/base/objects.h"

/* Needs the ledger lock, and drops it while it allocates. Returns 0 or an errno value. */
int hc_place_take(enum hc_frame_kind kind, struct hc_object_state **object);

/* Needs the ledger lock. Makes the id stale; what the object pointed to may then be freed. */
void hc_place_release(struct hc_object_state *object);
