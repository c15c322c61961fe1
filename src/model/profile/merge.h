/*
 * merge.h - finds a log's functions among those of the logs that were loaded before it.
 *
 * Addresses and build ids differ between runs and builds, so functions match by kind, name, module
 * name, file and line. Functions that one log tells apart stay apart.
 */
#pragma once

#include "model/profile/catalog.h"

struct hc_merge;

struct hc_merge *hc_merge_new(struct hc_catalog *catalog);
void hc_merge_free(struct hc_merge *merge);

/* The earlier object that `like` matches, or else a new one. */
const struct hc_object *hc_merge_object(struct hc_merge *merge, const struct hc_object *like);

/*
 * Whether an offset into `like` means the same in what it was merged with. Compiled code is told
 * apart later, by the bytes and the lifetime of each compile.
 */
bool hc_merge_keeps_addresses(const struct hc_object *merged, const struct hc_object *like);
