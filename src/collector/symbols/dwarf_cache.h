/*
 * dwarf_cache.h - plain copies of DWARF, kept between runs in the user's cache folder.
 *
 * A copy is never changed once it has a name, so it is safe to map, and to delete at any time.
 */
#pragma once

#include "collector/symbols/elf_file.h"

/* Past either limit, the copies that were used longest ago are deleted. */
enum { HC_MOST_CACHED_BYTES = 1 << 30, HC_MOST_CACHED_COPIES = 256 };

/*
 * As hc_plain_dwarf_copy(), but not to be written to. It is in
 * memory if the file has no build id, or the cache cannot be used.
 */
int hc_cached_dwarf_copy(const struct hc_elf_file *file, Elf *elf);
