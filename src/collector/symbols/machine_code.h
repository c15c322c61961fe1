/* machine_code.h - the bytes of an ELF file's executable segments. */
#pragma once

#include "collector/symbols/elf_file.h"

/* A CRC-32 of them all, and of their addresses. 0 only if they cannot be read. */
uint32_t hc_machine_code_crc(const struct hc_elf_file *file);

/* The code at an address of the file, cut short where its segment ends. NULL if there is none. */
GBytes *hc_machine_code_at(const struct hc_elf_file *file, uint64_t address, size_t size);

/* The file's e_machine, or EM_NONE. */
uint16_t hc_machine_of(const struct hc_elf_file *file);
