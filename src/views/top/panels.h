/* panels.h - the foot of a frame: one function's callers, and the latest triggers. */
#pragma once

#include "views/top/canvas.h"

void hc_append_panels(const struct hc_canvas *canvas, GString *out, const GArray *ranking);
