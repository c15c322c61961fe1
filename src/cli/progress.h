/* progress.h - shows how far a long read of a log has come, if stderr is a terminal. */
#pragma once

#include "model/jitlog/input.h"

/* End it before printing anything else. */
const struct hc_progress *hc_progress_begin(void);
void hc_progress_end(void);
