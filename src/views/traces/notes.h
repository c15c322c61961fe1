/* notes.h - what a reader of a log's counts should know. */
#pragma once

#include "views/display/warning_list.h"
#include "views/traces/traces.h"

/* A new warning list. */
GArray *hc_traces_notes(const struct hc_traces *traces);
