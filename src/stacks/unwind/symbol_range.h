/*
 * symbol_range.h - the extent of a function that has a symbol, for code with no unwind data.
 *
 * It looks in the full table if that is mapped (file_sections.h), or else among exported symbols.
 *
 * Signals: hc_symbol_range() may run in a handler.
 */
#pragma once

#include "stacks/unwind/module.h"

struct hc_range hc_symbol_range(const struct hc_mapped_module *module, uintptr_t address);
