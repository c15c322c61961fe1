/* print.h - a function's instructions with each one's share, as text and as JSON. */
#pragma once

#include "views/assembly/disassembly.h"

#include <stdio.h>

void hc_disassembly_print(const struct hc_profile *profile,
                          const struct hc_disassembly *disassembly, FILE *stream);
void hc_disassembly_print_json(const struct hc_profile *profile,
                               const struct hc_disassembly *disassembly, FILE *stream);
