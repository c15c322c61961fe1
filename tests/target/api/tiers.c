/* tiers.c - an object's own pointer and watermark, and the budget. */
#include "target/api/host.h"

#include <math.h>

static struct tally tally = {.answer = HOTCHARGE_REARM};

/* Gives `code` a twentieth of the charge, which is under the default watermark. */
static int firings_after_lukewarm_ms(hotcharge_code code, hotcharge_code rest, int ms)
{
    int before = tally.calls;

    for (int i = 0; i < ms; i++) {
        charge(rest, 19);
        charge(code, 1);
        hotcharge_poll();
    }
    return tally.calls - before;
}

static hotcharge_code new_silent_code(void)
{
    hotcharge_code code = new_code("silent");

    ck_assert_int_eq(hotcharge_code_set_watermark(code, 1), 0);
    return code;
}

START_TEST(a_trigger_carries_the_objects_pointer)
{
    hotcharge_code code = new_code("f");
    void *data = &tally;

    use_plain_ledger();
    listen_with(&tally, HOTCHARGE_ON_POLL);
    ck_assert(hotcharge_code_get_data(code, &data) == 0 && data == NULL);
    ck_assert_int_eq(hotcharge_code_set_data(code, &code), 0);
    charge(code, 1);
    ck_assert_int_eq(hotcharge_poll(), 1);
    ck_assert_ptr_eq(tally.last.data, &code);
    ck_assert_int_eq(tally.last.cause, HOTCHARGE_BY_WATERMARK);

    hotcharge_code_unregister(code);
    ck_assert_int_eq(hotcharge_code_get_data(code, &data), -ENOENT);
    ck_assert(hotcharge_code_get_data(new_code("heir"), &data) == 0 && data == NULL);
}

START_TEST(an_objects_own_watermark_replaces_the_setting)
{
    hotcharge_code code = new_code("f");
    hotcharge_code rest = new_silent_code();

    use_plain_ledger();
    tally.answer = HOTCHARGE_DONE;
    listen_with(&tally, HOTCHARGE_ON_POLL);
    ck_assert_int_eq(firings_after_lukewarm_ms(code, rest, 10), 0);
    ck_assert_int_eq(hotcharge_code_set_watermark(code, 0.01), 0);
    ck_assert_int_eq(firings_after_lukewarm_ms(code, rest, 10), 1);
    ck_assert_int_eq(hotcharge_code_rearm(code), 0);
    ck_assert_int_eq(firings_after_lukewarm_ms(code, rest, 10), 1);
    ck_assert_int_eq(hotcharge_code_set_watermark(code, 1.5), -EINVAL);
    ck_assert_int_eq(hotcharge_code_set_watermark(code, NAN), -EINVAL);
}

START_TEST(the_budget_counts_own_undecayed_time_since_arming)
{
    hotcharge_code code = new_code("f");
    hotcharge_code rest = new_silent_code();

    set("halflife", 0.05);
    set("budget", 10);
    listen_with(&tally, HOTCHARGE_ON_POLL);
    ck_assert_int_eq(firings_after_lukewarm_ms(code, rest, 10), 0);
    ck_assert_int_eq(firings_after_lukewarm_ms(code, rest, 1), 1);
    ck_assert_int_eq(tally.last.cause, HOTCHARGE_BY_BUDGET);
    ck_assert_int_eq(firings_after_lukewarm_ms(code, rest, 10), 0);
    hotcharge_reset();
    ck_assert_int_eq(firings_after_lukewarm_ms(code, rest, 10), 0);
    ck_assert_int_eq(firings_after_lukewarm_ms(code, rest, 1), 1);
}

START_TEST(a_callers_time_is_not_its_own)
{
    hotcharge_code stack[] = {new_silent_code(), new_code("caller")};

    set("watermark", 0.9);
    set("budget", 10);
    listen_with(&tally, HOTCHARGE_ON_POLL);
    for (int i = 0; i < 100; i++)
        verify(hotcharge_charge(stack, 2, 1) == 0);
    ck_assert_int_eq(hotcharge_poll(), 0);
}

TEST_CASE("tiers")
{
    tcase_add_test(tests, a_trigger_carries_the_objects_pointer);
    tcase_add_test(tests, an_objects_own_watermark_replaces_the_setting);
    tcase_add_test(tests, the_budget_counts_own_undecayed_time_since_arming);
    tcase_add_test(tests, a_callers_time_is_not_its_own);
}
