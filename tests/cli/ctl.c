/* ctl.c - hotcharge ctl, on shells that spin until they are told to stop. */
#include "support/support.h"

#include <unistd.h>

/* Starts a target with `launcher`, runs `commands` with ctl() aimed at it, and lets it end. */
static struct outcome control(const char *launcher, const char *commands)
{
    return shell(
        "ctl() { \"$HOTCHARGE\" ctl $pid \"$@\"; }; "
        "cpu_ticks() { cut -d' ' -f14 /proc/$(cat ready)/stat; }; "
        "work() { end=$(($(cpu_ticks) + $1)); "
        "         while [ $(cpu_ticks) -lt $end ]; do sleep 0.02; done; }; "
        "%s sh -c 'echo $$ >ready; while [ ! -e stop ]; do "
        "          i=0; while [ $i -lt 2000 ]; do i=$((i+1)); done; done' & pid=$!; "
        "while [ ! -s ready ]; do sleep 0.01; done; %s; status=$?; touch stop; wait; exit $status",
        launcher, commands);
}

static const char *const launchers[] = {
    "\"$HOTCHARGE\" run --halflife 2 --", "HOTCHARGE_HALFLIFE=2 LD_PRELOAD=\"$LIBHOTCHARGE\"",
    "HOTCHARGE_HALFLIFE=2 HOTCHARGE_TOP=0 LD_PRELOAD=\"$LIBHOTCHARGE\"", /* has no collector */
};

START_TEST(settings_are_shown_and_changed)
{
    struct outcome outcome =
        control(launchers[_i], "ctl && ctl watermark=0.25 watermark && work 5 && "
                               "ctl reset watermark");

    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.out, "watermark=0.09\nhalflife=2\n");
    assert_contains(outcome.out, "frames=native\n");
    assert_contains(outcome.out, "horizon=2\nwatermark=0.25\nwatermark=0.25\n");
}

START_TEST(the_process_makes_the_change_and_logs_it)
{
    control(launchers[0], "ctl watermark=0.375 && work 10");
    ck_assert_int_eq(shell("grep -aq 'watermark,0.375' hotcharge.jitlog").status, 0);
}

START_TEST(a_pause_discards_samples)
{
    ck_assert_str_eq(
        control(launchers[0], "ctl pause paused && work 40 && ctl resume && work 10").out,
        "paused=yes\n");

    json_t *report = shell_json("\"$HOTCHARGE\" report --json hotcharge.jitlog");
    ck_assert_double_gt(number_at(report, "unseen_seconds"), 0.3);
    ck_assert_double_gt(number_at(report, "sampled_seconds"), 0.05);
    ck_assert_double_eq(number_at(report, "lost"), 0);
}

START_TEST(one_bad_request_changes_nothing)
{
    struct outcome outcome =
        control(launchers[0], "for bad in watermark=2 hz=100 total colour; do "
                              "ctl halflife=9 $bad; echo $?; done; ctl halflife");

    ck_assert_str_eq(outcome.out, "2\n2\n2\n2\nhalflife=2\n");
    assert_contains(outcome.err, "watermark must be a number above 0 and at most 1");
    assert_contains(outcome.err, "hz is fixed while sampling");
}

START_TEST(a_process_that_is_not_profiled_is_named)
{
    assert_contains(shell("\"$HOTCHARGE\" ctl $$").err, "is not being profiled");
    assert_contains(shell("\"$HOTCHARGE\" ctl 2147483647").err, "there is no process");
    ck_assert_int_eq(shell("\"$HOTCHARGE\" ctl 0").status, 2);
}

START_TEST(another_user_is_refused)
{
    skip_unless_root();
    struct outcome outcome = control(launchers[0], "cp \"$HOTCHARGE\" . && setpriv --reuid 65534 "
                                                   "./hotcharge ctl $pid pause; ctl paused");

    assert_contains(outcome.err, "another user's");
    ck_assert_str_eq(outcome.out, "paused=no\n");
}

TEST_CASE("ctl")
{
    tcase_add_loop_test(tests, settings_are_shown_and_changed, 0, G_N_ELEMENTS(launchers));
    tcase_add_test(tests, the_process_makes_the_change_and_logs_it);
    tcase_add_test(tests, a_pause_discards_samples);
    tcase_add_test(tests, one_bad_request_changes_nothing);
    tcase_add_test(tests, a_process_that_is_not_profiled_is_named);
    tcase_add_test(tests, another_user_is_refused);
}
