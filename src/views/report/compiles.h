/* compiles.h - the report's section on a JIT's compiles. */
#pragma once

#include "views/shared/page.h"

/* A table of the `most_rows` compiled functions with the most time; nothing if there are none. */
void hc_append_compiles(struct hc_page *page, size_t most_rows);
