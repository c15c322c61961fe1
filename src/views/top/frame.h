/* frame.h - one picture of a watched run, as lines of text for a screen or a stream. */
#pragma once

#include "views/top/canvas.h"

/* Returns the frame's text. It may scroll the outlook. */
GString *hc_frame_draw(const struct hc_watch *watch, const GArray *ranking,
                       struct hc_outlook *outlook);
