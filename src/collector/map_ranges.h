/* map_ranges.h - which name each address has now, as the lines of a perf map overwrite each other.
 */
#pragma once

#include "profile/profile.h"

struct hc_map_ranges;

struct hc_map_entry {
    uint64_t start;
    uint64_t end;
    const char *name;
};

/* Reads "START SIZE name", in hex. The name points into `line`. Returns false for anything else. */
bool hc_map_entry_parse(const char *line, struct hc_map_entry *entry);

struct hc_map_ranges *hc_map_ranges_new(void);
void hc_map_ranges_free(struct hc_map_ranges *ranges);

/* Returns false if the limit on memory has been reached: the entry's addresses then have no name.
 */
bool hc_map_ranges_add(struct hc_map_ranges *ranges, const struct hc_map_entry *entry);
void hc_map_ranges_add_all(struct hc_map_ranges *ranges, const struct hc_map_ranges *others);

/* NULL for an address with no name. */
const struct hc_object *hc_map_ranges_find(struct hc_map_ranges *ranges, struct hc_profile *profile,
                                           uint64_t address);
