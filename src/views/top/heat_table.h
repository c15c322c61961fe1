/* heat_table.h - a frame's rows of functions, with their graphs and the watermark. */
#pragma once

#include "views/top/canvas.h"

/* Appends up to `room` rows, moving the outlook's `first_row` to keep the cursor among them. */
void hc_append_heat_table(const struct hc_canvas *canvas, GString *out, const GArray *ranking,
                          guint room);
