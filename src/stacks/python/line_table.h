/* line_table.h - finds an instruction's line in a code object's co_linetable. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct hc_line_table {
    const unsigned char *bytes;
    size_t size;
    int32_t first_line;
    int minor_version;
};

/*
 * `index` counts instructions of two bytes. One that has no line of its own gets the last before
 * it, and one beyond the table gets 0.
 */
uint32_t hc_line_table_find(const struct hc_line_table *table, size_t index);
