/*
 * split_units.h - leads libdw to the split DWARF that it cannot read by itself: units in a package
 * (a .dwp file), and .dwo files compressed with zstd.
 */
#pragma once

#include "collector/symbols/elf_file.h"

#include <elfutils/libdw.h>

struct hc_package;

/* The package beside the binary at `path`, or NULL. */
struct hc_package *hc_package_open(const char *path);
void hc_package_free(struct hc_package *package);

/*
 * Ties a skeleton unit to its other half, which dwarf_cu_info() then gives. The skeleton must have
 * been read from a writable mapping of a plain copy, whose original is in `folder`. `package` may
 * be NULL.
 */
void hc_link_split_unit(Dwarf_Die *skeleton, struct hc_package *package, const char *folder);
