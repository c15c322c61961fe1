/*
 * rule_cache.h - remembers rules by address, for all threads at once. Inline, as the walk's speed
 * is this lookup's.
 *
 * Between two samples the processor forgets our pages, so a lookup costs what it touches. Rules lie
 * in the order that they were learned. A caller's is therefore often next to its callee's, and the
 * index by address is needed only where a stack leaves a path that it took before.
 *
 * Signals:  never waits: a place that is being written is a miss, and is not written again.
 * Ordering: as in a sequence lock, with the address as the sequence. Should a place change and
 *           change back during one read, the mixed rule costs one stack: a walk trusts no rule.
 *           The index is only a hint, so a race there at most loses a rule.
 * Full:     a new rule takes the oldest one's place.
 */
#pragma once

#include "stacks/unwind/rule.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

enum {
    HC_RULE_BITS = 14,
    HC_RULES = 1 << HC_RULE_BITS,
    HC_RULE_WORDS = sizeof(struct hc_rule) / sizeof(uint64_t),
};

#define HC_RULE_BEING_WRITTEN UINTPTR_MAX

struct hc_cached_rule {
    _Atomic uintptr_t address;
    _Atomic uint64_t words[HC_RULE_WORDS];
};

struct hc_rule_cache {
    _Atomic uint32_t learned;
    alignas(64) struct hc_cached_rule places[HC_RULES];
    _Atomic uint32_t index[HC_RULES]; /* by hash, the two latest places: 16 bits each */
};

_Static_assert(sizeof(struct hc_cached_rule) == 32, "two rules to a cache line");

static inline _Atomic uint32_t *hc_rule_pair(struct hc_rule_cache *cache, uintptr_t address)
{
    return &cache->index[address * 0x9e3779b97f4a7c15 >> (64 - HC_RULE_BITS)];
}

/* Any number will do for `place`. */
static inline bool hc_rule_cache_read(struct hc_rule_cache *cache, uint32_t place,
                                      uintptr_t address, struct hc_rule *rule)
{
    struct hc_cached_rule *cached = &cache->places[place % HC_RULES];

    if (atomic_load_explicit(&cached->address, memory_order_acquire) != address)
        return false;

    uint64_t words[HC_RULE_WORDS] = {
        atomic_load_explicit(&cached->words[0], memory_order_acquire),
        atomic_load_explicit(&cached->words[1], memory_order_acquire),
        atomic_load_explicit(&cached->words[2], memory_order_acquire),
    };
    memcpy(rule, words, sizeof *rule);
    return atomic_load_explicit(&cached->address, memory_order_relaxed) == address;
}

/* Asks for the rule that a walk will need some frames later, if it keeps to a known path. */
static inline void hc_rule_cache_prefetch_after(const struct hc_rule_cache *cache, uint32_t place)
{
    enum { FRAMES_AHEAD = 12 };

    __builtin_prefetch(&cache->places[(place + FRAMES_AHEAD) % HC_RULES]);
}

/* Finds the latest rule for `address`, and its place. */
static inline bool hc_rule_cache_find(struct hc_rule_cache *cache, uintptr_t address,
                                      uint32_t *place, struct hc_rule *rule)
{
    uint32_t pair = atomic_load_explicit(hc_rule_pair(cache, address), memory_order_relaxed);
    uintptr_t latest =
        atomic_load_explicit(&cache->places[pair % HC_RULES].address, memory_order_relaxed);

    *place = latest == address ? pair : pair >> 16;
    return hc_rule_cache_read(cache, *place, address, rule);
}

static inline void hc_rule_cache_add(struct hc_rule_cache *cache, uintptr_t address,
                                     const struct hc_rule *rule)
{
    uint32_t place = atomic_fetch_add_explicit(&cache->learned, 1, memory_order_relaxed) % HC_RULES;
    struct hc_cached_rule *cached = &cache->places[place];
    _Atomic uint32_t *pair = hc_rule_pair(cache, address);
    uint64_t words[HC_RULE_WORDS];

    if (atomic_exchange(&cached->address, HC_RULE_BEING_WRITTEN) == HC_RULE_BEING_WRITTEN)
        return;
    memcpy(words, rule, sizeof words);
    for (int i = 0; i < HC_RULE_WORDS; i++)
        atomic_store_explicit(&cached->words[i], words[i], memory_order_release);
    atomic_store_explicit(&cached->address, address, memory_order_release);
    atomic_store_explicit(pair, atomic_load_explicit(pair, memory_order_relaxed) << 16 | place,
                          memory_order_relaxed);
}
