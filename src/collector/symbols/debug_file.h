/* debug_file.h - finds debug information that is kept in a file of its own. */
#pragma once

#include "collector/symbols/debuginfod.h"
#include "collector/symbols/elf_file.h"

#include <elfutils/libdw.h>

/*
 * Looks by build id, then by the debuglink in `elf`, the binary at `path`, then asks the servers
 * in DEBUGINFOD_URLS, if any. `elf` and `build_id` may be NULL, and so may the result.
 */
struct hc_elf_file *hc_find_debug_file(Elf *elf, const char *path, const char *build_id,
                                       struct hc_debuginfod *servers);

/* The file into which dwz moved what the `dwarf` at `dwarf_path` shares with others, or NULL. */
struct hc_elf_file *hc_find_shared_debug_file(Dwarf *dwarf, const char *dwarf_path,
                                              struct hc_debuginfod *servers);
