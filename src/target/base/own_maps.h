/*
 * own_maps.h - lists this process's mappings. It uses no stdio, whose buffer would change them.
 *
 * Signals: it may run in a handler. It may change errno.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct hc_mapped_range {
    uintptr_t start;
    uintptr_t end;
};

/* Returns whether to go on. */
typedef bool hc_mapping_visitor(struct hc_mapped_range mapping, void *context);

/* In order of address. Returns false if there is no /proc. */
bool hc_visit_own_mappings(hc_mapping_visitor *visit, void *context);
