/* cold.c - the time of code with no address, and the notice that code has gone cold. */
#include "target/api/host.h"

#include <math.h>

static _Atomic int notices;
static hotcharge_compile last_compiled;
static void *last_data;

static void on_cold(hotcharge_compile compiled, hotcharge_code code G_GNUC_UNUSED, void *data,
                    void *arg G_GNUC_UNUSED)
{
    last_compiled = compiled;
    last_data = data;
    notices++;
}

static void evict(hotcharge_compile compiled, hotcharge_code code G_GNUC_UNUSED,
                  void *data G_GNUC_UNUSED, void *arg G_GNUC_UNUSED)
{
    verify(hotcharge_compile_free(compiled) == 0);
}

static hotcharge_compile compile(hotcharge_code code)
{
    hotcharge_compile attempt = 0;

    verify(hotcharge_compile_begin(code, &attempt) == 0 && hotcharge_compile_finish(attempt) == 0);
    return attempt;
}

static double time_of(hotcharge_compile compiled)
{
    double ms = -1;

    verify(hotcharge_compile_time(compiled, &ms) == 0);
    return ms;
}

START_TEST(the_newest_tier_takes_an_objects_time)
{
    hotcharge_code code = new_code("f");
    struct hotcharge_stats stats;
    double ms = 0;

    charge(code, 1);
    hotcharge_compile first = compile(code);
    charge(code, 2);
    hotcharge_compile second = compile(code);
    charge(code, 4);
    assert_near(time_of(second), 4);
    ck_assert_int_eq(hotcharge_compile_finish(second), -EALREADY);
    ck_assert_int_eq(hotcharge_compile_time(second, NULL), -EINVAL);
    ck_assert_int_eq(hotcharge_compile_free(second), 0);
    ck_assert_int_eq(hotcharge_compile_time(second, &ms), -ENOENT);
    charge(code, 8);
    assert_near(time_of(first), 10);
    ck_assert_int_eq(hotcharge_compile_free(first), 0);
    charge(code, 16);
    ck_assert_int_eq(hotcharge_code_stats(code, &stats, sizeof stats), 0);
    assert_near(stats.interpreted_ms, 17);
    assert_near(stats.compiled_ms, 14);
}

START_TEST(tiers_can_be_freed_in_any_order)
{
    hotcharge_code code = new_code("f");
    hotcharge_compile tiers[] = {compile(code), compile(code), compile(code)};
    int first_freed = _i / 2;
    int second_freed = (first_freed + 1 + _i % 2) % 3;

    ck_assert_int_eq(hotcharge_compile_free(tiers[first_freed]), 0);
    ck_assert_int_eq(hotcharge_compile_free(tiers[second_freed]), 0);
    charge(code, 4);
    assert_near(time_of(tiers[3 - first_freed - second_freed]), 4);
}

START_TEST(a_native_function_can_have_code_with_no_address)
{
    struct hotcharge_entry hottest;

    ck_assert_int_eq(hotcharge_start(), 0);
    while (hotcharge_top(&hottest, 1) == 0)
        burn(5);
    hotcharge_stop();

    hotcharge_compile compiled = compile(hottest.code);
    ck_assert_int_eq(hotcharge_on_cold(on_cold, NULL, 1), 0);
    for (int i = 0; i < 20; i++)
        charge(hottest.code, 100);
    assert_near(time_of(compiled), 2000);
    ck_assert_int_eq(hotcharge_poll(), 0);
}

START_TEST(each_cold_spell_gets_one_notice)
{
    hotcharge_code code = new_code("f");
    hotcharge_code other = new_code("other");
    hotcharge_compile compiled = compile(code);

    hotcharge_code_set_data(code, &code);
    ck_assert_int_eq(hotcharge_on_cold(on_cold, NULL, 1), 0);
    for (int spell = 1; spell <= 2; spell++) {
        charge(code, 1);
        charge(other, 990);
        ck_assert_int_eq(hotcharge_poll(), 0);
        charge(other, 20);
        ck_assert_int_eq(hotcharge_poll(), 1);
        charge(other, 5000);
        ck_assert_int_eq(hotcharge_poll(), 0);
    }
    ck_assert(notices == 2 && last_compiled == compiled && last_data == &code);
}

START_TEST(code_that_calls_runs_again_or_is_freed_gets_none)
{
    hotcharge_code stack[] = {new_code("callee"), new_code("f")};
    hotcharge_compile compiled = compile(stack[1]);

    ck_assert_int_eq(hotcharge_on_cold(on_cold, NULL, 1), 0);
    ck_assert_int_eq(hotcharge_charge(stack, 2, 2000), 0);
    ck_assert_int_eq(hotcharge_poll(), 0);
    ck_assert_double_eq(time_of(compiled), 0);
    charge(stack[0], 2000);
    charge(stack[1], 1);
    ck_assert_int_eq(hotcharge_poll(), 0);
    charge(stack[0], 2000);
    ck_assert_int_eq(hotcharge_compile_free(compiled), 0);
    ck_assert_int_eq(hotcharge_poll(), 0);
}

START_TEST(notices_are_delivered_as_triggers_are)
{
    struct tally tally = {.answer = HOTCHARGE_DONE};

    listen_with(&tally, _i);
    compile(new_code("f"));
    ck_assert_int_eq(hotcharge_on_cold(on_cold, NULL, 1), 0);
    charge(new_code("other"), 2000);
    if (_i == HOTCHARGE_ON_POLL)
        hotcharge_poll();
    await(&notices, 1);
    ck_assert_int_eq(hotcharge_on_cold(NULL, NULL, 0), 0);
    ck_assert_int_eq(notices, 1);
}

START_TEST(a_callback_may_evict_a_thousand_pieces)
{
    hotcharge_code other = new_code("other");
    int evicted = 0;

    for (int i = 0; i < 1000; i++)
        compile(new_code("f"));
    ck_assert_int_eq(hotcharge_on_cold(evict, NULL, NAN), -EINVAL);
    ck_assert_int_eq(hotcharge_on_cold(evict, NULL, 0), -EINVAL);
    ck_assert_int_eq(hotcharge_on_cold(evict, NULL, 0.1), 0);
    ck_assert_int_eq(hotcharge_on_cold(on_cold, NULL, 1), -EBUSY);
    for (int i = 0; i < 100; i++) {
        charge(other, 4);
        evicted += hotcharge_poll();
    }
    ck_assert_int_eq(evicted, 1000);
}

TEST_CASE("cold")
{
    tcase_add_test(tests, the_newest_tier_takes_an_objects_time);
    tcase_add_loop_test(tests, tiers_can_be_freed_in_any_order, 0, 6);
    tcase_add_test(tests, a_native_function_can_have_code_with_no_address);
    tcase_add_test(tests, each_cold_spell_gets_one_notice);
    tcase_add_test(tests, code_that_calls_runs_again_or_is_freed_gets_none);
    tcase_add_loop_test(tests, notices_are_delivered_as_triggers_are, 0, HOTCHARGE_IN_SIGNAL + 1);
    tcase_add_test(tests, a_callback_may_evict_a_thousand_pieces);
}
