/*
 * go_names.h - Go's functions, lines and inlined calls, from the runtime's own table.
 *
 * Addresses are the file's. What a lookup returns lives as long as the names.
 */
#pragma once

#include "collector/symbols/lookups.h"

#include <libelf.h>

struct hc_go_names;

/* Copies what it needs. NULL unless `elf`, which may be NULL, holds Go 1.18 or later. */
struct hc_go_names *hc_go_names_new(Elf *elf);
void hc_go_names_free(struct hc_go_names *names);

/* NULL for code that is not Go's, such as the C in a program with cgo, or if `names` is NULL. */
const struct hc_native_function *hc_go_names_function(struct hc_go_names *names, uint64_t address);

/* These two are as hc_binary_declaration() and hc_binary_lines(). */
struct hc_source_line hc_go_names_declaration(const struct hc_go_names *names, uint64_t address);
size_t hc_go_names_lines(const struct hc_go_names *names, uint64_t address,
                         struct hc_source_line *lines, size_t capacity);
