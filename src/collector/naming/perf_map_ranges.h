/* perf_map_ranges.h - the name that each address has now, as later lines cover earlier ones. */
#pragma once

#include "model/profile/sweep.h"

struct hc_perf_map_ranges;

struct hc_perf_map_entry {
    uint64_t start;
    uint64_t end;
    const char *name;
};

/* Reads "START SIZE name", in hex. The name points into `line`. Returns false for anything else. */
bool hc_perf_map_entry_parse(const char *line, struct hc_perf_map_entry *entry);

struct hc_perf_map_ranges *hc_perf_map_ranges_new(void);
void hc_perf_map_ranges_free(struct hc_perf_map_ranges *ranges);

/* Returns false at the limit on memory: the entry's addresses then have no name. */
bool hc_perf_map_ranges_add(struct hc_perf_map_ranges *ranges,
                            const struct hc_perf_map_entry *entry);
void hc_perf_map_ranges_add_all(struct hc_perf_map_ranges *ranges,
                                const struct hc_perf_map_ranges *others);

/* NULL for an address with no name. */
const struct hc_object *hc_perf_map_ranges_find(struct hc_perf_map_ranges *ranges,
                                                struct hc_catalog *catalog, uint64_t address);

void hc_perf_map_ranges_keep(const struct hc_perf_map_ranges *ranges, struct hc_sweep *sweep);
