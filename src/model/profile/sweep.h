/*
 * sweep.h - drops from a catalog what nothing needs, so that memory follows what is alive.
 *
 * 1. Whoever holds an entry or a text, and needs it, keeps it.
 * 2. hc_sweep_trace() keeps all that those refer to, but for a process's parent and the
 *    attempt that a compile replaces: such chains can grow for ever.
 * 3. Whoever only remembers entries, as a log writer does, lets go of those that are not kept.
 * 4. hc_sweep_finish() frees them, and gives the others new indexes, in the same order.
 */
#pragma once

#include "model/profile/catalog.h"

struct hc_sweep;

struct hc_sweep *hc_sweep_begin(struct hc_catalog *catalog);

/* Both accept NULL. */
void hc_sweep_keep(struct hc_sweep *sweep, enum hc_entry_kind kind, const void *entry);
void hc_sweep_keep_text(struct hc_sweep *sweep, const char *text);

/* True only the first time for each `holder`, so that one that many share is gone through once. */
bool hc_sweep_first_visit(struct hc_sweep *sweep, const void *holder);

/* More may be kept afterwards, and then traced again. */
void hc_sweep_trace(struct hc_sweep *sweep);

bool hc_sweep_is_kept(const struct hc_sweep *sweep, enum hc_entry_kind kind, guint index);
bool hc_sweep_is_text_kept(const struct hc_sweep *sweep, const char *text);

/* Gives an array that goes by index the indexes that hc_sweep_finish() is about to give. */
void hc_sweep_reindex(const struct hc_sweep *sweep, enum hc_entry_kind kind, GArray *by_index);

/* Frees the sweep too. */
void hc_sweep_finish(struct hc_sweep *sweep);
