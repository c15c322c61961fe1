/*
 * plain_dwarf.h - a copy of a file's debug sections, none compressed, as an ELF file in memory.
 *
 * It is how libdw gets to read what elfutils 0.188 does not know: zstd, and packages.
 */
#pragma once

#include "collector/symbols/elf_file.h"

/* So many bytes after each section of a copy are unused. */
enum { HC_SPARE_BYTES = 32 };

/* `elf` may be NULL. */
bool hc_has_zstd_sections(Elf *elf);

/* A descriptor for the caller to close, or -1. A section that is damaged is left out. */
int hc_plain_dwarf_copy(Elf *elf);
