/* compiles.h - what the report says of JITs. */
#pragma once

#include "display/terminal.h"
#include "views/summary.h"

/* A table of the `most_rows` compiled functions with the most time; nothing if there are none. */
void hc_append_compiles(const struct hc_profile *profile, size_t most_rows,
                        struct hc_terminal terminal, GString *out);

/* Adds a struct hc_warning, on how to get names, if much of the time is in anonymous code. */
void hc_warn_of_anonymous_code(GArray *warnings, const struct hc_profile *profile);
