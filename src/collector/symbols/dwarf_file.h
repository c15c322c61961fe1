/*
 * dwarf_file.h - a file's DWARF, of which libdw can be shown a part.
 *
 * To reach a unit, libdw makes a record of every unit before it, and frees nothing until its handle
 * is ended. A handle that sees only a part of .debug_info costs only that part.
 */
#pragma once

#include "collector/symbols/debuginfod.h"
#include "collector/symbols/elf_file.h"

#include <elfutils/libdw.h>

struct hc_dwarf_file {
    Dwarf *whole;
    Dwarf *shared;   /* from dwz, or NULL */
    bool is_copy;    /* whether it is read from a plain copy */
    char *folder;    /* of the original; absolute */
    Elf_Data *shown; /* .debug_info, as all handles see it now */
    char *info;      /* all of .debug_info */
    size_t info_size;
};

/* Some units of .debug_info, in a row. */
struct hc_dwarf_part {
    size_t offset;
    size_t size;
};

/* NULL without a file, or DWARF in it. The result needs `file` no more. */
struct hc_dwarf_file *hc_dwarf_file_open(const struct hc_elf_file *file, bool must_be_copy,
                                         struct hc_debuginfod *servers);
void hc_dwarf_file_close(struct hc_dwarf_file *file);

/* Shows `part`, and gives a handle for it, to dwarf_end(); or NULL. Its offsets start at 0. */
Dwarf *hc_dwarf_file_begin(struct hc_dwarf_file *file, struct hc_dwarf_part part);

/* A handle, or any entry from it, may be used only while its own part is shown. */
void hc_dwarf_file_show(struct hc_dwarf_file *file, struct hc_dwarf_part part);
void hc_dwarf_file_show_whole(struct hc_dwarf_file *file);

/* Whether the unit can be read as a part: it refers to no other, and is no skeleton. */
bool hc_unit_stands_alone(Dwarf_Die *unit);
