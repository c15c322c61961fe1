/* source_map.h - from addresses to source lines and inlined functions, by DWARF. */
#pragma once

#include "collector/symbols/debuginfod.h"
#include "collector/symbols/elf_file.h"
#include "collector/symbols/lookups.h"
#include "collector/symbols/split_units.h"

struct hc_source_map;

/* Without a file, or DWARF in it, the map is empty. It takes over `package`, which may be NULL. */
struct hc_source_map *hc_source_map_new(const struct hc_elf_file *file, struct hc_package *package,
                                        struct hc_debuginfod *servers);
void hc_source_map_free(struct hc_source_map *map);

/* Frees the indexes of units not used since then, as far as is cheap. Returns whether any went. */
bool hc_source_map_close_units(struct hc_source_map *map, gint64 unused_since_us);

/* Where the function that starts at `address` is defined. */
struct hc_source_line hc_source_map_declaration(struct hc_source_map *map, uint64_t address);

/* As hc_binary_lines(). */
size_t hc_source_map_lines(struct hc_source_map *map, uint64_t address,
                           struct hc_source_line *lines, size_t capacity);
