/* hash.h - a quick hash of words, for stamps that tell one thing from another. */
#pragma once

#include <stdint.h>

static inline uint64_t hc_hash_add(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}
