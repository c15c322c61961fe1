/* cells.h - how a profile's figures and functions are written in a table. */
#pragma once

#include "model/profile/tally.h"
#include "views/display/function_name.h"
#include "views/display/table.h"
#include "views/display/text.h"

/* clang-format off */
#define HC_FUNCTION_COLUMN {"function", hc_function_name_shorten, .weight = 3, .least_width = 24}
#define HC_MODULE_COLUMN {"module", hc_text_shorten, .weight = 1, .least_width = 12, .drop_order = 1}
#define HC_WAITS_COLUMN {"waits", hc_text_shorten, .weight = 1, .least_width = 17, .drop_order = 4}
/* clang-format on */

static inline const char *hc_function_suffix(const struct hc_object *object)
{
    return object->origin ? " [compiled]" : "";
}

/* These fill a cell of a table's last row. A marked share is coloured when it is large. */
void hc_cell_marked_share(struct hc_table *table, int column, double fraction);
void hc_cell_share(struct hc_table *table, int column, double fraction);
void hc_cell_seconds(struct hc_table *table, int column, guint64 nanoseconds);
/* The main kind of wait, if any, and its part of the total unless that is nearly all. */
void hc_cell_waits(struct hc_table *table, int column, const struct hc_tally *tally);
void hc_cell_function(struct hc_table *table, int column, const struct hc_object *object);
void hc_cell_module(struct hc_table *table, int column, const struct hc_object *object);
