/* rule_cache.c - the cache gives an address its own latest rule, or none. */
#include "stacks/unwind/rule_cache.h"
#include "support/support.h"

static struct hc_rule_cache cache;

static void add(uintptr_t address, uint32_t module)
{
    hc_rule_cache_add(&cache, address, &(struct hc_rule){.module = module});
}

/* 0 on a miss. */
static uint32_t module_at(uintptr_t address)
{
    struct hc_rule rule;
    uint32_t place;

    return hc_rule_cache_find(&cache, address, &place, &rule) ? rule.module : 0;
}

START_TEST(a_rule_learned_again_hides_the_old_one)
{
    add(0x1000, 7);
    add(0x1000, 8);
    ck_assert_uint_eq(module_at(0x1000), 8);
    ck_assert_uint_eq(module_at(0x1001), 0);
}

START_TEST(a_callers_rule_follows_its_callees)
{
    struct hc_rule rule;
    uint32_t place;

    add(0x9000, 1);
    add(0x2000, 2);
    ck_assert(hc_rule_cache_find(&cache, 0x9000, &place, &rule));
    ck_assert(!hc_rule_cache_read(&cache, place + 1, 0x3000, &rule));
    ck_assert(hc_rule_cache_read(&cache, place + 1, 0x2000, &rule));
    ck_assert_uint_eq(rule.module, 2);
}

START_TEST(a_full_cache_forgets_the_oldest_and_mixes_none_up)
{
    enum { ADDED = 3 * HC_RULES };
    static uintptr_t addresses[ADDED];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int kept = 0;

    for (uint32_t i = 0; i < ADDED; i++) {
        addresses[i] = (i + 1) * 4096UL + g_rand_int_range(random, 0, 4096);
        add(addresses[i], i + 1);
    }
    for (uint32_t i = 0; i < ADDED; i++) {
        uint32_t module = module_at(addresses[i]);

        if (module && (module != i + 1 || i < ADDED - HC_RULES))
            ck_abort_msg("rule %u was read as %u", i + 1, module);
        kept += module != 0;
    }
    ck_assert_int_gt(kept, HC_RULES * 85 / 100); /* a third rule with one hash pushes one out */
}

TEST_CASE("rule_cache")
{
    tcase_add_test(tests, a_rule_learned_again_hides_the_old_one);
    tcase_add_test(tests, a_callers_rule_follows_its_callees);
    tcase_add_test(tests, a_full_cache_forgets_the_oldest_and_mixes_none_up);
}
