/* unit_lines.h - a unit's source lines and files, in a form that outlasts its libdw handle. */
#pragma once

#include <elfutils/libdw.h>
#include <stdint.h>

struct hc_line_row {
    uint64_t start; /* it lasts until the next row's */
    uint32_t file;
    int line;
};

/* Empty if the unit has no lines that can be read. */
struct hc_unit_lines *hc_unit_lines_new(Dwarf_Die *unit);
void hc_unit_lines_free(struct hc_unit_lines *table);

/* NULL if no line has code there. */
const struct hc_line_row *hc_unit_lines_row(const struct hc_unit_lines *table, uint64_t address);

/* As dwarf_filesrc() gives it; NULL if there is no file of that number. */
const char *hc_unit_lines_file(const struct hc_unit_lines *table, uint64_t number);
