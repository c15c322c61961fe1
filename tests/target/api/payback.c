/* payback.c - the payback rule through the API, with what it tells a VM. */
#include "target/api/host.h"

#include <float.h>
#include <math.h>

static struct tally tally = {.answer = HOTCHARGE_DONE};

static hotcharge_code code_costing(double ms)
{
    hotcharge_code code = new_code("f");

    verify(hotcharge_code_set_cost(code, ms) == 0);
    return code;
}

static struct hotcharge_stats stats_of(hotcharge_code code)
{
    struct hotcharge_stats stats;

    ck_assert_int_eq(hotcharge_code_stats(code, &stats, sizeof stats), 0);
    return stats;
}

/* Returns 0 if a thousand are not enough. */
static int samples_to_fire(hotcharge_code code)
{
    for (int samples = 1; samples <= 1000; samples++) {
        charge(code, 4);
        if (hotcharge_poll() > 0)
            return samples;
    }
    return 0;
}

START_TEST(time_that_has_paid_fires_and_must_be_earned_again)
{
    hotcharge_code code = new_code("f");

    set("cost", 35);
    set("horizon", 0);
    listen_with(&tally, HOTCHARGE_ON_POLL);
    ck_assert_int_eq(samples_to_fire(code), 10);
    ck_assert_int_eq(tally.last.cause, HOTCHARGE_BY_PAYBACK);
    assert_near(tally.last.interpreted_ms, 40);
    assert_near(tally.last.saving_ms, 1);
    ck_assert_int_eq(samples_to_fire(code), 0);
    hotcharge_code_rearm(code);
    ck_assert_int_eq(samples_to_fire(code), 10);

    hotcharge_code_rearm(code);
    charge(code, 36);
    hotcharge_reset();
    ck_assert_double_eq(stats_of(code).interpreted_ms, 0);
    ck_assert_int_eq(samples_to_fire(code), 10);
}

START_TEST(a_cost_replaces_the_watermark_for_that_object_alone)
{
    use_plain_ledger();
    listen_with(&tally, HOTCHARGE_ON_POLL);
    ck_assert_int_eq(samples_to_fire(code_costing(1e6)), 0);
    hotcharge_reset();
    ck_assert_int_eq(samples_to_fire(code_costing(500)), 2);
    ck_assert_int_eq(tally.last.cause, HOTCHARGE_BY_PAYBACK);
    ck_assert_int_eq(samples_to_fire(new_code("plain")), 1);
    ck_assert_int_eq(tally.last.cause, HOTCHARGE_BY_WATERMARK);
}

START_TEST(a_first_sample_fires_only_where_code_comes_back)
{
    hotcharge_code codes[20];

    set("cost", 10);
    listen_with(&tally, HOTCHARGE_ON_POLL);
    for (int i = 0; i < 20; i++)
        charge(codes[i] = new_code("f"), 4);
    ck_assert_int_eq(hotcharge_poll(), 0);
    for (int i = 0; i < 5; i++)
        charge(codes[i], 4);
    ck_assert_int_eq(hotcharge_poll(), 5);
    ck_assert_int_eq(samples_to_fire(new_code("new")), 1);
}

START_TEST(after_an_hour_a_new_phase_fires_soon_and_a_trickle_does_not)
{
    hotcharge_code old = code_costing(1e9);
    hotcharge_code rare = code_costing(300);

    listen_with(&tally, HOTCHARGE_ON_POLL);
    for (int second = 0; second < 3600; second++) {
        charge(old, 1000);
        if (second % 60 == 0)
            charge(rare, 4);
    }
    ck_assert_int_eq(hotcharge_poll(), 0);

    int samples = samples_to_fire(code_costing(100));
    ck_assert(samples > 1 && samples < 28); /* at 28 it has paid already */
}

START_TEST(pending_triggers_come_best_first)
{
    hotcharge_code codes[] = {code_costing(1), code_costing(1), code_costing(1), code_costing(1)};

    set("horizon", 0);
    listen_with(&tally, HOTCHARGE_ON_POLL);
    for (int i = 0; i < 4; i++)
        charge(codes[i], 10 * (i + 1));
    charge(codes[0], 100);
    hotcharge_code_unregister(codes[2]);
    listen_with(&tally, HOTCHARGE_ON_POLL);
    ck_assert_int_eq(hotcharge_poll(), 3);
    ck_assert_uint_eq(tally.last.code, codes[1]);
}

START_TEST(a_pending_trigger_is_ranked_by_what_it_saves_now)
{
    hotcharge_code early = code_costing(20);
    hotcharge_code late = code_costing(20);

    listen_with(&tally, HOTCHARGE_ON_POLL);
    for (int i = 0; i < 100; i++)
        charge(i < 25 ? early : late, 4);

    double saving_ms = stats_of(early).saving_ms;
    ck_assert_double_lt(saving_ms, stats_of(late).saving_ms);
    ck_assert_int_eq(hotcharge_poll(), 2);
    ck_assert_uint_eq(tally.last.code, early);
    assert_near(tally.last.saving_ms, saving_ms);
}

START_TEST(a_new_cost_moves_a_pending_trigger)
{
    hotcharge_code codes[] = {code_costing(10), code_costing(20)};

    listen_with(&tally, HOTCHARGE_ON_POLL);
    charge(codes[0], 100);
    charge(codes[1], 100);
    ck_assert_int_eq(hotcharge_code_set_cost(codes[_i], _i ? 1 : 30), 0);
    ck_assert_int_eq(hotcharge_poll(), 2);
    ck_assert_uint_eq(tally.last.code, codes[0]);
}

static hotcharge_code forked_code;

static void fire_anew(void)
{
    REQUIRE(hotcharge_poll() == 0);
    REQUIRE(samples_to_fire(forked_code) == 1);
}

START_TEST(a_child_keeps_what_an_undelivered_trigger_had_earned)
{
    forked_code = code_costing(80);
    set("horizon", 0);
    listen_with(&tally, HOTCHARGE_ON_POLL);
    charge(forked_code, 100);
    assert_in_child(fire_anew);
    ck_assert_int_eq(hotcharge_poll(), 1);
}

static void note_request(void *is_due)
{
    *(volatile bool *)is_due = true;
}

static void keep_message(const char *message, void *text)
{
    g_string_append_printf(text, "%s\n", message);
}

START_TEST(safepoints_fire_with_the_hottest_line)
{
    static volatile bool is_due;
    struct hotcharge_frame frames[] = {{code_costing(20), 42}, {code_costing(20), 7}};
    g_autoptr(GString) said = g_string_new(NULL);

    hotcharge_set_logger(keep_message, said);
    set("frames", HOTCHARGE_FRAMES_GUEST);
    listen_with(&tally, HOTCHARGE_ON_POLL);
    hotcharge_safepoint_use(note_request, (void *)&is_due);
    ck_assert_int_eq(hotcharge_start(), 0);
    while (hotcharge_poll() == 0)
        if (is_due) {
            is_due = false;
            hotcharge_safepoint_pay(frames, 2);
        }
    hotcharge_stop();
    ck_assert_uint_eq(tally.last.code, frames[0].code);
    ck_assert_int_eq(tally.last.line, 42);
    ck_assert_double_eq(stats_of(frames[1].code).interpreted_ms, 0);
    ck_assert_str_eq(said->str, "");
}

START_TEST(each_mistake_gets_one_message)
{
    static struct hotcharge_stack stack;
    g_autoptr(GString) said = g_string_new(NULL);

    hotcharge_set_logger(keep_message, said);
    set("budget", 1);
    new_code("f");
    hotcharge_stack_use(&stack);
    for (int i = 0; i < 2; i++) {
        ck_assert_int_eq(hotcharge_start(), 0);
        hotcharge_poll();
        hotcharge_stop();
    }
    ck_assert_msg(
        g_regex_match_simple("^budget is less.*\n.*set frames to guest\n$", said->str, 0, 0), "%s",
        said->str);
}

/* Under preloading, sampling is on before the host's first call. */
START_TEST(choosing_guest_frames_last_is_no_mistake)
{
    static struct hotcharge_stack stack;
    g_autoptr(GString) said = g_string_new(NULL);

    hotcharge_set_logger(keep_message, said);
    ck_assert_int_eq(hotcharge_start(), 0);
    hotcharge_stack_use(&stack);
    new_code("f");
    set("frames", HOTCHARGE_FRAMES_GUEST);
    hotcharge_poll();
    hotcharge_stop();
    ck_assert_str_eq(said->str, "");
}

START_TEST(bad_arguments_are_refused_and_extreme_ones_do_no_harm)
{
    hotcharge_code code = code_costing(10);
    struct hotcharge_stats larger[2] = {[1].line = 1};

    ck_assert_int_eq(hotcharge_code_set_cost(code, -1), -EINVAL);
    ck_assert_int_eq(hotcharge_code_set_cost(code, NAN), -EINVAL);
    ck_assert_int_eq(hotcharge_code_set_cost(code, INFINITY), -EINVAL);
    ck_assert_int_eq(hotcharge_code_stats(code, NULL, sizeof *larger), -EINVAL);
    ck_assert_int_eq(hotcharge_code_stats(code, larger, 8), -EINVAL);
    ck_assert(hotcharge_code_stats(code, larger, sizeof larger) == 0 && larger[1].line == 0);
    for (int i = 0; i < 3; i++)
        charge(code, DBL_MIN);
    ck_assert(isfinite(stats_of(code).saving_ms));
    charge(code, 1e300);
    ck_assert(isfinite(stats_of(code).saving_ms));
    hotcharge_code_unregister(code);
    ck_assert_int_eq(hotcharge_code_set_cost(code, 1), -ENOENT);
    ck_assert_int_eq(hotcharge_code_stats(code, larger, sizeof *larger), -ENOENT);
    ck_assert_double_eq(stats_of(new_code("heir")).saving_ms, 0);
}

START_TEST(the_version_macros_name_this_release)
{
    ck_assert_str_eq(HOTCHARGE_VERSION,
                     G_STRINGIFY(HOTCHARGE_VERSION_MAJOR) "." G_STRINGIFY(
                         HOTCHARGE_VERSION_MINOR) "." G_STRINGIFY(HOTCHARGE_VERSION_PATCH));
    ck_assert_str_eq(shell(BUILD_DIR "/hotcharge --version").out,
                     "hotcharge " HOTCHARGE_VERSION "\n");
}

TEST_CASE("payback")
{
    tcase_add_test(tests, time_that_has_paid_fires_and_must_be_earned_again);
    tcase_add_test(tests, a_cost_replaces_the_watermark_for_that_object_alone);
    tcase_add_test(tests, a_first_sample_fires_only_where_code_comes_back);
    tcase_add_test(tests, after_an_hour_a_new_phase_fires_soon_and_a_trickle_does_not);
    tcase_add_test(tests, pending_triggers_come_best_first);
    tcase_add_test(tests, a_pending_trigger_is_ranked_by_what_it_saves_now);
    tcase_add_loop_test(tests, a_new_cost_moves_a_pending_trigger, 0, 2);
    tcase_add_test(tests, a_child_keeps_what_an_undelivered_trigger_had_earned);
    tcase_add_test(tests, safepoints_fire_with_the_hottest_line);
    tcase_add_test(tests, each_mistake_gets_one_message);
    tcase_add_test(tests, choosing_guest_frames_last_is_no_mistake);
    tcase_add_test(tests, bad_arguments_are_refused_and_extreme_ones_do_no_harm);
    tcase_add_test(tests, the_version_macros_name_this_release);
}
