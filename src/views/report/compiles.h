/* compiles.h - the report's section on a JIT's compiles. */
#pragma once

#include "views/shared/printout.h"

/* A table of the `most_rows` compiled functions with the most time; nothing if there are none. */
void hc_append_compiles(struct hc_printout *printout, size_t most_rows);
