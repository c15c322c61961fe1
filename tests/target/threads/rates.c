/* rates.c - rates above the kernel's tick are reached, or the report says why not. */
#include "support/unharmed.h"

#include <stdbool.h>
#include <unistd.h>

#define TARGET "\"$BUILD_DIR\"/tests/target/threads/rates-target "

static void assert_warns(const json_t *report, const char *part)
{
    g_autofree char *warnings = json_dumps(json_object_get(report, "warnings"), 0);

    assert_contains(warnings, part);
}

START_TEST(the_rate_is_reached)
{
    skip_unless_perf_is_allowed();
    static const int rates[] = {1000, 5000, 10000};
    g_autofree char *setting = g_strdup_printf("HOTCHARGE_HZ=%d", rates[_i]);
    json_t *report = profile_unharmed(setting, TARGET "plain");

    ck_assert_double_eq_tol(number_at(report, "samples") / 0.4 / rates[_i], 1, 0.2);
    ck_assert_double_eq_tol(number_at(report, "hz_reached") / rates[_i], 1, 0.2);
    ck_assert_double_eq(number_at(report, "lost"), 0);
}

START_TEST(a_kernel_that_would_hang_gets_no_one_shot_event)
{
    skip_unless_perf_is_allowed();
    json_t *report = profile_unharmed("HOTCHARGE_HZ=5000", TARGET "on_linux_6_17");

    ck_assert_double_eq_tol(number_at(report, "hz_reached") / 5000, 1, 0.2);
}

START_TEST(no_descriptor_is_held_or_shifted)
{
    json_t *report = profile_unharmed("HOTCHARGE_HZ=5000", TARGET "descriptors");

    ck_assert_double_gt(self_seconds(report, "work"), 0.08);
}

START_TEST(a_denied_clock_falls_back)
{
    json_t *report = profile_unharmed("HOTCHARGE_HZ=5000",
                                      _i ? TARGET "close_range_denied" : TARGET "perf_denied");

    assert_warns(report, "the perf clock was denied");
    ck_assert_double_eq_tol(self_seconds(report, "work"), 0.4, 0.1);
}

START_TEST(system_time_is_shown_as_unseen)
{
    skip_unless_perf_is_allowed();
    json_t *report = profile_unharmed("HOTCHARGE_HZ=5000", TARGET "in_kernel");

    assert_warns(report, "the likely cause is system time");
    ck_assert_double_gt(number_at(report, "unseen_seconds"), 0.3);
}

TEST_CASE("rates")
{
    tcase_add_test(tests, no_descriptor_is_held_or_shifted);
    tcase_add_loop_test(tests, a_denied_clock_falls_back, 0, 2);
    tcase_add_loop_test(tests, the_rate_is_reached, 0, 3);
    tcase_add_test(tests, a_kernel_that_would_hang_gets_no_one_shot_event);
    tcase_add_test(tests, system_time_is_shown_as_unseen);
}
