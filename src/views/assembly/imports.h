/* imports.h - the names of what a binary calls in other binaries. */
#pragma once

#include "collector/symbols/elf_file.h"

struct hc_imports;

struct hc_imports *hc_imports_new(const struct hc_elf_file *file);
void hc_imports_free(struct hc_imports *imports);

/* The function that the PLT stub at `address` leads to, or NULL. The caller frees it. */
char *hc_imports_name_stub(const struct hc_imports *imports, uint64_t address);
