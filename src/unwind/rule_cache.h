/*
 * rule_cache.h - remembers rules by address, for all threads at once. Inline, as the walk's speed
 * is this lookup's.
 *
 * Signals:  never waits: a place that is being written is a miss, and is not written again.
 * Ordering: as in a sequence lock, with the address as the sequence. Should a place change and
 *           change back during one read, the mixed rule costs one stack: a walk trusts no rule.
 * Full:     a new rule takes an old one's place.
 */
#pragma once

#include "unwind/rule.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

enum { HC_RULE_SET_BITS = 13, HC_RULE_WORDS = sizeof(struct hc_rule) / sizeof(uint64_t) };

#define HC_RULE_BEING_WRITTEN UINTPTR_MAX

struct hc_cached_rule {
    _Atomic uintptr_t address;
    _Atomic uint64_t words[HC_RULE_WORDS];
};

/* A set's two places share a cache line. */
struct hc_rule_cache {
    alignas(64) struct hc_cached_rule sets[1 << HC_RULE_SET_BITS][2];
};

_Static_assert(sizeof(struct hc_cached_rule) == 32, "two rules to a cache line");

static inline struct hc_cached_rule *hc_rule_set(struct hc_rule_cache *cache, uintptr_t address)
{
    return cache->sets[address * 0x9e3779b97f4a7c15 >> (64 - HC_RULE_SET_BITS)];
}

static inline bool hc_rule_cache_get(struct hc_rule_cache *cache, uintptr_t address,
                                     struct hc_rule *rule)
{
    struct hc_cached_rule *place = hc_rule_set(cache, address);

    if (atomic_load_explicit(&place->address, memory_order_acquire) != address &&
        atomic_load_explicit(&(++place)->address, memory_order_acquire) != address)
        return false;

    uint64_t words[HC_RULE_WORDS] = {
        atomic_load_explicit(&place->words[0], memory_order_acquire),
        atomic_load_explicit(&place->words[1], memory_order_acquire),
        atomic_load_explicit(&place->words[2], memory_order_acquire),
    };
    memcpy(rule, words, sizeof *rule);
    return atomic_load_explicit(&place->address, memory_order_relaxed) == address;
}

/* `coin` picks which of two other rules to forget. */
static inline void hc_rule_cache_put(struct hc_rule_cache *cache, uintptr_t address,
                                     const struct hc_rule *rule, bool coin)
{
    struct hc_cached_rule *set = hc_rule_set(cache, address);
    uintptr_t first = atomic_load_explicit(&set[0].address, memory_order_relaxed);
    uintptr_t second = atomic_load_explicit(&set[1].address, memory_order_relaxed);
    bool takes_first = first == 0 || first == address || (second != 0 && second != address && coin);
    struct hc_cached_rule *place = takes_first ? &set[0] : &set[1];
    uintptr_t old = takes_first ? first : second;
    uint64_t words[HC_RULE_WORDS];

    if (old == HC_RULE_BEING_WRITTEN ||
        !atomic_compare_exchange_strong(&place->address, &old, HC_RULE_BEING_WRITTEN))
        return;
    memcpy(words, rule, sizeof words);
    for (int i = 0; i < HC_RULE_WORDS; i++)
        atomic_store_explicit(&place->words[i], words[i], memory_order_release);
    atomic_store_explicit(&place->address, address, memory_order_release);
}
