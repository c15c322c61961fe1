/*
 * cells.h - a page's samples and waits, summed by thread, slice of time and frame.
 *
 * A *cell* is one such sum. A long wait has one cell for all the slices that it fills, which share
 * it by their lengths. A *group* is the cells that differ only in their frames.
 */
#pragma once

#include "views/html/axis.h"

struct hc_cells {
    GByteArray *groups; /* thread, 0 or 1 + the wait's kind, first slice, further slices, cells */
    GByteArray *cells;  /* see pack_cell() */
    guint count;
    guint64 period_ns;
};

struct hc_cells hc_cells_new(guint64 period_ns);
void hc_cells_clear(struct hc_cells *cells);

/* `frames` has each sample's. */
void hc_cells_add(struct hc_cells *cells, const struct hc_axis *axis, const struct hc_window *sum,
                  const guint *frames);

/* Adds `groups` and `cells`, packed, with `cellCount` and `period`. */
void hc_cells_put(const struct hc_cells *cells, json_t *style);
