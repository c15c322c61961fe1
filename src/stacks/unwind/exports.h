/*
 * exports.h - the symbols that a module exports, which even a stripped one has in memory.
 *
 * Signals: every call may run in a handler.
 */
#pragma once

#include "stacks/unwind/module.h"

/* The table of them, which may be empty. */
struct hc_section hc_exported_symbols(const struct hc_mapped_module *module);

/* Where the module itself defines `name`, or 0. Like the module's other addresses, it is ours. */
uintptr_t hc_exported_address(const struct hc_mapped_module *module, const char *name);
