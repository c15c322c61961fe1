/* triggers.c - when an object fires, and when it stays silent. */
#include "target/api/host.h"

static struct tally tally;
static hotcharge_code code;

static void set_up(void)
{
    use_plain_ledger();
    code = new_code("hot");
    listen_with(&tally, HOTCHARGE_ON_POLL);
}

static int calls_after(int samples)
{
    for (int i = 0; i < samples; i++)
        charge(code, 1);
    return hotcharge_poll();
}

static enum hotcharge_verdict undo_everything(const struct hotcharge_trigger *trigger, void *unused)
{
    (void)unused;
    ck_assert_str_eq(name_of(trigger->code), "hot");
    charge(trigger->code, 1);
    ck_assert_int_eq(hotcharge_poll(), 0);
    ck_assert_int_eq(hotcharge_code_unregister(trigger->code), 0);
    ck_assert_int_eq(hotcharge_reset(), 0);
    ck_assert_int_eq(hotcharge_start(), 0);
    ck_assert_int_eq(hotcharge_stop(), 0);
    ck_assert_int_eq(hotcharge_on_trigger(NULL, NULL, HOTCHARGE_ON_POLL), 0);
    tally.calls++;
    return HOTCHARGE_REARM;
}

START_TEST(a_trigger_shows_the_object_as_it_was_when_it_fired)
{
    ck_assert_int_eq(calls_after(20), 1);
    ck_assert(tally.last.code == code && tally.last.charge == 1 && tally.last.share == 1);
    assert_near(charge_of(code), 20);
}

START_TEST(nothing_fires_on_fewer_than_sixteen_samples)
{
    set("confidence", 1);
    ck_assert_int_eq(calls_after(15), 0);
    ck_assert_int_eq(calls_after(1), 1);
}

START_TEST(a_rearmed_object_fires_on_new_charge_only)
{
    charge(code, 100);
    ck_assert_int_eq(hotcharge_poll(), 1);
    ck_assert_int_eq(calls_after(9), 0); /* 9 of 109 is under the watermark */
    ck_assert_int_eq(calls_after(1), 1);
}

START_TEST(done_silences_until_a_reset_or_a_new_callback)
{
    tally.answer = HOTCHARGE_DONE;
    ck_assert_int_eq(calls_after(50), 1);
    ck_assert_int_eq(calls_after(50), 0);
    listen_with(&tally, HOTCHARGE_ON_POLL);
    ck_assert_int_eq(calls_after(50), 1);
    ck_assert_int_eq(hotcharge_reset(), 0);
    ck_assert_int_eq(calls_after(50), 1);
}

START_TEST(done_holds_for_a_trigger_that_was_pending_when_the_callback_was_set_again)
{
    struct tally second = {.answer = HOTCHARGE_DONE};

    charge(code, 1);
    listen_with(&second, HOTCHARGE_ON_POLL);
    ck_assert_int_eq(hotcharge_poll(), 1);
    ck_assert_int_eq(calls_after(50), 0);
    ck_assert(second.calls == 1 && tally.calls == 0);
}

START_TEST(what_fired_with_no_callback_fires_again_for_one)
{
    ck_assert_int_eq(hotcharge_on_trigger(NULL, NULL, HOTCHARGE_ON_POLL), 0);
    ck_assert_int_eq(calls_after(5), 0);
    listen_with(&tally, HOTCHARGE_ON_POLL);
    ck_assert_int_eq(calls_after(1), 1);
}

START_TEST(a_reset_drops_a_pending_trigger)
{
    charge(code, 1);
    ck_assert_int_eq(hotcharge_reset(), 0);
    ck_assert_int_eq(hotcharge_poll(), 0);
}

START_TEST(unregistering_drops_only_that_objects_trigger)
{
    hotcharge_code other = new_code("other");

    charge(code, 1);
    charge(other, 1);
    ck_assert_int_eq(hotcharge_code_unregister(code), 0);
    ck_assert_int_eq(hotcharge_poll(), 1);
    ck_assert_uint_eq(tally.last.code, other);
}

START_TEST(the_last_stop_drops_a_pending_trigger_and_keeps_the_charge)
{
    ck_assert_int_eq(hotcharge_start(), 0);
    charge(code, 1000);
    ck_assert_int_eq(hotcharge_stop(), 0);
    ck_assert_int_eq(hotcharge_poll(), 0);
    assert_near(charge_of(code), 1000);
    ck_assert_int_eq(calls_after(1000), 1);
}

START_TEST(there_is_one_callback)
{
    ck_assert_int_eq(hotcharge_on_trigger(undo_everything, NULL, HOTCHARGE_ON_POLL), -EBUSY);
    ck_assert_int_eq(hotcharge_on_trigger(count_call, NULL, HOTCHARGE_IN_SIGNAL + 1), -EINVAL);
    ck_assert_int_eq(calls_after(1), 1);
    ck_assert_int_eq(tally.calls, 1);
}

START_TEST(a_callback_may_call_the_library)
{
    ck_assert_int_eq(hotcharge_on_trigger(NULL, NULL, HOTCHARGE_ON_POLL), 0);
    ck_assert_int_eq(hotcharge_on_trigger(undo_everything, NULL, _i), 0);
    calls_after(1);
    await(&tally.calls, 1);
    ck_assert_int_eq(hotcharge_code_name(code, NULL, 0), -ENOENT);
}

static void check_inheritance(void)
{
    REQUIRE(hotcharge_poll() == 0);
    REQUIRE(strcmp(name_of(code), "hot") == 0 && charge_of(code) == 4 && get("halflife") == 0);
    REQUIRE(calls_after(4) == 1 && tally.calls == 1);
}

START_TEST(a_child_keeps_all_but_pending_triggers)
{
    charge(code, 4);
    assert_in_child(check_inheritance);
    assert_near(charge_of(code), 4);
    ck_assert_int_eq(hotcharge_poll(), 1);
}

TEST_CASE("triggers")
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, a_callback_may_call_the_library, HOTCHARGE_ON_THREAD,
                        HOTCHARGE_IN_SIGNAL + 1);
    tcase_add_test(tests, a_trigger_shows_the_object_as_it_was_when_it_fired);
    tcase_add_test(tests, nothing_fires_on_fewer_than_sixteen_samples);
    tcase_add_test(tests, a_rearmed_object_fires_on_new_charge_only);
    tcase_add_test(tests, done_silences_until_a_reset_or_a_new_callback);
    tcase_add_test(tests,
                   done_holds_for_a_trigger_that_was_pending_when_the_callback_was_set_again);
    tcase_add_test(tests, what_fired_with_no_callback_fires_again_for_one);
    tcase_add_test(tests, a_reset_drops_a_pending_trigger);
    tcase_add_test(tests, unregistering_drops_only_that_objects_trigger);
    tcase_add_test(tests, the_last_stop_drops_a_pending_trigger_and_keeps_the_charge);
    tcase_add_test(tests, there_is_one_callback);
    tcase_add_test(tests, a_child_keeps_all_but_pending_triggers);
}
