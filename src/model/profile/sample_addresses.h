/*
 * sample_addresses.h - the list in `at=`: for each sample, how far into its object it was taken.
 *
 * Offsets are short, and need no more nodes. A cold part that lies before its function has negative
 * ones. "?" is a sample with no address.
 */
#pragma once

#include "model/profile/emitter.h"

/* The samples have one node. Adds nothing if none has an address. */
void hc_arg_sample_addresses(struct hc_emitter *emitter, const struct hc_sample *samples,
                             guint count);

/* Takes the first item off the list. Returns false at its end, or where it is malformed. */
bool hc_sample_addresses_next(const char **list, guint64 object_start, guint64 *address);
