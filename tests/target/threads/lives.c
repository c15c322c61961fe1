/* lives.c - threads of every kind behave as they do bare, and each gets its share. */
#include "support/unharmed.h"

#define TARGET "\"$BUILD_DIR\"/tests/target/threads/lives-target "
#define FAST "HOTCHARGE_HZ=5000"

static const struct {
    const char *settings;
    const char *command;
} lives[] = {
    {"", TARGET "at_once"},
    {FAST, TARGET "at_once"},
    {"", TARGET "in_turn"},
    {FAST, TARGET "in_turn"},
    {FAST, TARGET "cancelled_at_once"},
    {"", TARGET "cancelled_later"},
    {FAST, TARGET "cancelled_later"},
    {"", TARGET "c11"},
    {"", TARGET "blocked_by_creator"},
    {"", TARGET "blocked_by_attribute"},
    {FAST, TARGET "blocked_by_attribute"},
    {FAST, TARGET "least_stack"},
    {"", TARGET "own_stack"},
    {FAST, TARGET "coroutine"},
    {"", TARGET "outliving_main"},
    {FAST, TARGET "outliving_main"},
    {"", TARGET "in_destructor"},
    {"",
     "sh -c 'LD_PRELOAD=\"$LD_PRELOAD $BUILD_DIR/tests/target/threads/early.so\" exec /bin/true'"},
};

static double seconds_under(const json_t *report, const char *function)
{
    double seen = number_at(report, "sampled_seconds") + number_at(report, "unseen_seconds");

    return seen * function_value(report, function, "total");
}

START_TEST(a_thread_is_unharmed_and_its_work_is_seen)
{
    json_t *report = profile_unharmed(lives[_i].settings, lives[_i].command);
    double seconds = seconds_under(report, "work");
    double cut = number_at(json_object_get(report, "stacks"), "cut");

    ck_assert_msg(seconds > 0.14 && seconds < 0.26, "%s: %g s", lives[_i].command, seconds);
    ck_assert_double_le(cut, 1 + 0.02 * number_at(report, "samples"));
}

START_TEST(brief_threads_get_their_share)
{
    static const char *const rates[] = {"HOTCHARGE_HZ=100", "", "HOTCHARGE_HZ=500", FAST};
    json_t *report = profile_unharmed(rates[_i], TARGET "brief_beside_long");

    ck_assert_double_eq_tol(seconds_under(report, "brief"), 0.42, 0.14);
    ck_assert_double_eq_tol(seconds_under(report, "work"), 0.2, 0.06);
}

START_TEST(threads_are_named)
{
    g_autofree char *text = json_dumps(profile_unharmed("", TARGET "named"), 0);

    assert_contains(text, "named last");
    assert_contains(text, "named by main");
}

START_TEST(threads_without_a_timer_are_counted)
{
    json_t *report = profile_unharmed("", TARGET "no_timers_left");
    g_autofree char *warnings = json_dumps(json_object_get(report, "warnings"), 0);

    assert_contains(warnings, "some threads could not be sampled (5 in all)");
    ck_assert_double_gt(seconds_under(report, "work"), 0.14);
}

TEST_CASE("lives")
{
    tcase_add_loop_test(tests, a_thread_is_unharmed_and_its_work_is_seen, 0, G_N_ELEMENTS(lives));
    tcase_add_loop_test(tests, brief_threads_get_their_share, 0, 4);
    tcase_add_test(tests, threads_are_named);
    tcase_add_test(tests, threads_without_a_timer_are_counted);
}
