/* gnu_hash.h - the table that DT_GNU_HASH points to, by which an exported name is found. */
#pragma once

#include <stdint.h>

/* The filter is followed by each bucket's first symbol, then by a hash for each hashed symbol. */
struct hc_gnu_hash_table {
    uint32_t bucket_count;
    uint32_t first_hashed;
    uint32_t filter_words;
    uint32_t filter_shift;
    uintptr_t filter[];
};

static inline uint32_t hc_gnu_hash(const char *name)
{
    uint32_t hash = 5381;

    while (*name)
        hash = hash * 33 + (unsigned char)*name++;
    return hash;
}
