/*
 * mappings.h - which binary each module stamp of one process image stands for.
 *
 * A process never says that it has unloaded a module, but another in its place shows it. The old
 * one's binary is then let go. Its description stays for as long as the process may take it to be
 * known, so that the binary can be captured again if the module comes back.
 */
#pragma once

#include "channel/records.h"
#include "collector/symbols/symbols.h"

struct hc_mappings;

struct hc_mapping {
    struct hc_binary *binary;
    uint64_t bias;
};

struct hc_mappings *hc_mappings_new(struct hc_symbols *symbols,
                                    const struct hc_process_record *process);
void hc_mappings_free(struct hc_mappings *mappings);

/* Takes a hold of its own on `binary`. */
void hc_mappings_add(struct hc_mappings *mappings, const struct hc_module_record *record,
                     struct hc_binary *binary);

/* For a stamp that a frame has; NULL if it is unknown. The result lasts until the next call. */
const struct hc_mapping *hc_mappings_find(struct hc_mappings *mappings, uint32_t stamp);
