/*
 * symbol_range.h - the extent of a function that has a symbol, for code with no unwind data.
 *
 * Exported symbols are in memory. The full table is only in the file, and a handler may not take a
 * descriptor, so it is mapped at start-up for the files that are loaded by then and not stripped.
 *
 * Signals: hc_symbol_range() may run in a handler.
 */
#pragma once

#include "unwind/module.h"

struct hc_range {
    uintptr_t start;
    size_t size; /* 0 if there is none */
};

/* Touches none of the tables' pages. */
void hc_symbol_tables_map(void);

struct hc_range hc_symbol_range(const struct hc_module *module, uintptr_t address);
