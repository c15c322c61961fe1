/* symbol_table.h - a binary's code symbols, sorted by address. */
#pragma once

#include "collector/symbols/lookups.h"

#include <libelf.h>

struct hc_symbol_table;

/* Takes a reference to `elf`, but reads no more of its file. With NULL the table is empty. */
struct hc_symbol_table *hc_symbol_table_new(Elf *elf, uint64_t load_address,
                                            const char *module_name);
void hc_symbol_table_free(struct hc_symbol_table *table);

/* As hc_binary_function(). */
const struct hc_native_function *hc_symbol_table_function(struct hc_symbol_table *table,
                                                          uint64_t address, uint64_t range_start,
                                                          uint64_t range_size);

/* As hc_binary_symbol_range(). */
struct hc_address_range hc_symbol_table_range(const struct hc_symbol_table *table,
                                              uint64_t address);
