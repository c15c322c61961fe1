/*
 * plain_dwarf.h - a copy of a file's debug sections, none compressed, as an ELF file.
 *
 * It is how libdw gets to read what elfutils 0.188 does not know: zstd, and packages. And
 * unlike sections that libdw inflates, a copy can be mapped.
 */
#pragma once

#include "collector/symbols/elf_file.h"

/* So many bytes after each section of a copy are unused. */
enum { HC_SPARE_BYTES = 32 };

/* `elf` was read from `file`, and may be NULL. */
bool hc_has_zstd_sections(const struct hc_elf_file *file, Elf *elf);
bool hc_has_compressed_dwarf(Elf *elf);

/* Into an empty file. A section that is damaged is left out. */
bool hc_write_plain_dwarf(const struct hc_elf_file *file, Elf *elf, int descriptor);

/* The same in memory: a descriptor for the caller to close, or -1. */
int hc_plain_dwarf_copy(const struct hc_elf_file *file, Elf *elf);
