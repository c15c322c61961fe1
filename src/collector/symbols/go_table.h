/*
 * go_table.h - Go's functions, lines and frame sizes, from the table that even `-s -w` leaves.
 *
 * Addresses are the file's. What a lookup returns lives as long as the table.
 * Trust: every offset is checked, so damage gives no answer or a wrong one, and nothing worse.
 */
#pragma once

#include "collector/symbols/lookups.h"

#include <libelf.h>
#include <stdbool.h>

struct hc_go_table;

/* Copies what it needs. NULL unless `elf`, which may be NULL, holds Go 1.18 or later. */
struct hc_go_table *hc_go_table_new(Elf *elf);
void hc_go_table_free(struct hc_go_table *table);

/* NULL for code that is not Go's, such as the C in a program with cgo, or if `table` is NULL. */
const struct hc_native_function *hc_go_table_function(struct hc_go_table *table, uint64_t address);

/* These two are as hc_binary_declaration() and hc_binary_lines(). */
struct hc_source_line hc_go_table_declaration(const struct hc_go_table *table, uint64_t address);
size_t hc_go_table_lines(const struct hc_go_table *table, uint64_t address,
                         struct hc_source_line *lines, size_t capacity);

struct hc_go_frame {
    struct hc_native_function function;
    int32_t size;       /* by how much the function has lowered the stack pointer so far */
    bool is_outermost;  /* of a goroutine, a thread or a signal's handler */
    bool changes_stack; /* at some point, so `size` cannot be relied on */
};

/* False for code that is not Go's. It changes nothing, so threads may share a table for it. */
bool hc_go_table_frame(const struct hc_go_table *table, uint64_t address,
                       struct hc_go_frame *frame);
