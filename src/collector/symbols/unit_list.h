/*
 * unit_list.h - the units of .debug_info and their code, as far as .debug_aranges lists them.
 *
 * dwarf_getaranges() would visit every unit, which is what the list is to spare us.
 */
#pragma once

#include "collector/symbols/dwarf_file.h"

/* The unit that starts at `offset` in .debug_info. Its size is 0 if there is none. */
struct hc_dwarf_part hc_unit_at(const struct hc_dwarf_file *file, size_t offset);

typedef void hc_listed_range_fn(size_t unit_offset, uint64_t start, uint64_t end, void *context);

/* Gives each unit's ranges in a row. Compilers need not list their units, and clang does not. */
void hc_visit_listed_ranges(const struct hc_dwarf_file *file, hc_listed_range_fn *visit,
                            void *context);
