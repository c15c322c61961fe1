/* schedule.c - profiles of part of a run: --paused, --duration, and ctl on a whole tree. */
#include "support/support.h"

#include <stdlib.h>

/*
 * The target runs `script`, in which `work N` spins for N hundredths of a CPU second, and
 * `fresh SCRIPT` executes another such shell.
 */
static struct outcome profile(const char *launcher, const char *script)
{
    g_file_set_contents(
        "tools",
        "ticks() { read -r stat </proc/self/stat; set -- $stat; ticks=$((${14} + ${15})); }\n"
        "work() { ticks; end=$((ticks + $1)); while [ $ticks -lt $end ]; do\n"
        "    i=0; while [ $i -lt 500 ]; do i=$((i + 1)); done; ticks; done; }\n"
        "await() { until [ -s $1 ]; do sleep 0.01; done; }\n"
        "ctl() { \"$HOTCHARGE\" ctl \"$@\"; }\n"
        "fresh() { sh -c \". ./tools; $1\"; }\n",
        -1, NULL);
    g_file_set_contents("script", script, -1, NULL);
    return shell("%s sh -c '. ./tools; . ./script'", launcher);
}

static json_t *report(void)
{
    return shell_json("\"$HOTCHARGE\" report --json *.jitlog");
}

#define RUN "\"$HOTCHARGE\" run "
#define PRELOAD " HOTCHARGE_JITLOG=log.jitlog LD_PRELOAD=\"$LIBHOTCHARGE\""

static const char *const paused_launchers[] = {RUN "--paused", "HOTCHARGE_PAUSED=true" PRELOAD};

START_TEST(a_paused_run_has_only_what_follows_the_resume)
{
    struct outcome outcome =
        profile(paused_launchers[_i], "ctl $$ paused; work 20; fresh 'work 20'; ctl $$ resume; "
                                      "fresh 'ctl $$ paused; work 20'");

    ck_assert_str_eq(outcome.out, "paused=yes\npaused=no\n");
    assert_contains(outcome.err, "sampling was paused for");
    assert_contains(shell("\"$HOTCHARGE\" report --by program *.jitlog").out,
                    "includes the time when sampling was paused");

    /* ctl itself is never sampled, so a little may be unseen; but no paused time is. */
    const char *unseen = strstr(outcome.err, " s of CPU time is unseen");
    ck_assert(!unseen || strtod(unseen - strlen("0.00"), NULL) < 0.2);

    json_t *figures = report();
    ck_assert_double_eq_tol(number_at(figures, "sampled_seconds"), 0.2, 0.1);
    ck_assert_double_gt(number_at(figures, "paused_seconds"), 0.33);
    ck_assert_double_ge(number_at(figures, "unseen_seconds"), number_at(figures, "paused_seconds"));
}

START_TEST(a_change_reaches_relatives_and_those_yet_to_start)
{
    struct outcome outcome = profile(
        RUN "--watermark 0.5", "(echo >started; await go; work 15) & await started; "
                               "fresh 'ctl $$ pause watermark=0.25'; echo >go; (work 15); wait; "
                               "fresh 'work 15; ctl $$ paused watermark'; ctl $$ watermark");

    ck_assert_str_eq(outcome.out, "paused=yes\nwatermark=0.25\nwatermark=0.25\n");
    ck_assert_double_lt(number_at(report(), "sampled_seconds"), 0.08);
}

START_TEST(one_process_can_differ_until_the_tree_is_next_told)
{
    struct outcome outcome = profile(
        RUN, "fresh 'ctl --only $$ pause halflife=3; work 30; ctl $$ halflife; "
             "ctl $PPID halflife paused halflife=4; ctl $$ halflife paused; exit'; work 15");

    ck_assert_str_eq(outcome.out, "halflife=3\nhalflife=0.5\npaused=no\nhalflife=4\npaused=yes\n");

    json_t *figures = report();
    ck_assert_double_eq_tol(number_at(figures, "paused_seconds"), 0.3, 0.1);
    ck_assert_double_eq_tol(number_at(figures, "sampled_seconds"), 0.15, 0.1);
}

static const char *const brief_launchers[] = {
    RUN "--duration 300ms --report text",
    "HOTCHARGE_DURATION=0.3 HOTCHARGE_REPORT=text" PRELOAD,
    RUN "--duration 300ms --report text --rotate 100ms",
};

START_TEST(the_program_outlasts_its_profile_and_is_left_alone)
{
    struct outcome outcome = profile(
        brief_launchers[_i],
        "until [ -s text ]; do work 1; done; cksum *.jitlog >before; work 5; "
        "cat /proc/$$/timers; (work 2; cat /proc/self/timers); ctl $$ resume 2>refusal; echo $?; "
        "exec sh -c 'cat /proc/$$/timers; exit 7'");

    ck_assert_int_eq(outcome.status, 7);
    ck_assert_str_eq(outcome.out, "1\n");
    ck_assert_str_eq(outcome.err, "");
    assert_contains(shell("cat refusal").out, "has ended");
    assert_lacks(shell("cat text").out, "still running");
    ck_assert_int_eq(shell("cksum *.jitlog | cmp - before").status, 0);

    json_t *figures = report();
    ck_assert(json_is_true(json_object_get(figures, "complete")));
    ck_assert_double_ge(number_at(figures, "wall_seconds"), 0.299);
    ck_assert_double_gt(number_at(figures, "samples"), 0);
}

START_TEST(the_duration_counts_from_the_first_resume)
{
    struct outcome outcome =
        profile(RUN "--paused --duration 0.2 --report text",
                "sleep 0.5; cat text; ctl $$ resume; until [ -s text ]; do work 1; done");

    ck_assert_str_eq(outcome.out, "");
    ck_assert_double_ge(number_at(report(), "wall_seconds"), 0.7);
}

START_TEST(a_program_that_ends_first_is_reported_once)
{
    struct outcome outcome = profile(RUN "--duration 1h", "exit 3");

    ck_assert_int_eq(outcome.status, 3);
    assert_contains(outcome.err, " s CPU");
    assert_lacks(strstr(outcome.err, " s CPU") + 1, " s CPU");
}

START_TEST(the_duration_ends_the_log_of_a_daemon)
{
    profile(RUN "--duration 0.4", "(await stop) >/dev/null 2>&1 &");

    int status = shell("flock -w 20 hotcharge.jitlog true; s=$?; echo >stop; exit $s").status;
    ck_assert_int_eq(status, 0);
    ck_assert(json_is_true(json_object_get(report(), "complete")));
}

START_TEST(bad_values_are_refused)
{
    ck_assert_int_eq(shell(RUN "--duration soon true").status, 2);
    ck_assert_int_eq(shell(RUN "--paused=maybe true").status, 2);
    ck_assert_str_eq(profile("HOTCHARGE_PAUSED=1 " RUN "--paused=no", "ctl $$ paused").out,
                     "paused=no\n");
    assert_contains(profile(RUN, "ctl $$ duration=1").err, "duration is fixed");
}

TEST_CASE("schedule")
{
    tcase_add_loop_test(tests, a_paused_run_has_only_what_follows_the_resume, 0,
                        G_N_ELEMENTS(paused_launchers));
    tcase_add_test(tests, a_change_reaches_relatives_and_those_yet_to_start);
    tcase_add_test(tests, one_process_can_differ_until_the_tree_is_next_told);
    tcase_add_loop_test(tests, the_program_outlasts_its_profile_and_is_left_alone, 0,
                        G_N_ELEMENTS(brief_launchers));
    tcase_add_test(tests, the_duration_counts_from_the_first_resume);
    tcase_add_test(tests, a_program_that_ends_first_is_reported_once);
    tcase_add_test(tests, the_duration_ends_the_log_of_a_daemon);
    tcase_add_test(tests, bad_values_are_refused);
}
