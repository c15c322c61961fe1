/* report.c - hotcharge report on the logs of known profiles. */
#include "views/report/report.h"
#include "support/known.h"
#include "support/support.h"

static size_t rows_of(const json_t *report)
{
    return json_array_size(json_object_get(report, "functions"));
}

START_TEST(a_log_gives_the_report_that_its_run_gave)
{
    struct hc_profile *profile = known_profile();
    FILE *at_exit = fopen("at-exit", "w");

    hc_window_set(&profile->sum, 0, HC_TOP, 2);
    hc_notes_add(&profile->sum.losses, "ring full", NULL, 3);
    hc_report_print(profile, 2, at_exit);
    fclose(at_exit);
    known_write_log(profile);

    const char *expected = shell("cat at-exit").out;
    assert_contains(expected, "parse");
    ck_assert_str_eq(shell("\"$HOTCHARGE\" report log").out, expected);
    ck_assert_str_eq(shell("gzip <log | \"$HOTCHARGE\" report -").out, expected);
}

START_TEST(json_has_every_function_unless_top_is_given)
{
    struct hc_profile *profile = known_profile();

    known_samples(profile, "a|b|c|d|e|f|g|h|i|j", 1, HC_STACK_WHOLE);
    known_write_log(profile);
    ck_assert_uint_eq(rows_of(shell_json("\"$HOTCHARGE\" report --json log")), 13);
    ck_assert_uint_eq(rows_of(shell_json("\"$HOTCHARGE\" report log --json --top=2")), 2);
}

START_TEST(merged_logs_add_up_and_have_no_share)
{
    known_write_log(known_profile());

    json_t *report = shell_json("cp log other && \"$HOTCHARGE\" report --json log other");
    json_t *first = json_array_get(json_object_get(report, "functions"), 0);
    ck_assert_double_eq(number_at(report, "samples"), 1000);
    ck_assert_double_eq(number_at(first, "self"), 0.6);
    ck_assert(json_is_null(json_object_get(first, "share")));
    assert_lacks(shell("\"$HOTCHARGE\" report log other").out, " heat ");
}

START_TEST(a_cut_log_is_reported_as_cut)
{
    known_write_log(known_profile());

    struct outcome outcome = shell("head -c -5 log | \"$HOTCHARGE\" report -");
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.out, "500 samples");
    assert_contains(outcome.out, "cut short");
}

static const char *const readers[][2] = {
    {"report", "had not ended"},       {"annotate parse", "had not ended"},
    {"diff log", "had not ended"},     {"export --format folded", "had not ended"},
    {"traces", "still being written"},
};

START_TEST(a_log_is_cut_only_once_its_writer_has_gone)
{
    known_write_log(known_profile());
    shell("head -c -5 log >start");

    const char *held = shell("flock start \"$HOTCHARGE\" %s start 2>&1", readers[_i][0]).out;
    assert_contains(held, readers[_i][1]);
    assert_lacks(held, "cut short");
    assert_contains(shell("\"$HOTCHARGE\" %s start 2>&1", readers[_i][0]).out, "cut short");
}

START_TEST(a_run_can_read_its_own_log)
{
    struct outcome run = shell("\"$HOTCHARGE\" run --jitlog log -- sh -c 'until [ -s log ]; do "
                               "sleep 0.05; done; env -u LD_PRELOAD \"$HOTCHARGE\" report log'");

    assert_contains(run.out, "had not ended");
    assert_lacks(run.out, "cut short");
    assert_contains(shell("flock empty \"$HOTCHARGE\" report empty").err, "nothing yet");
}

static const char *const failures[][2] = {
    {"report absent", "absent"},
    {"report \"$SOURCE_DIR/configure.ac\"", "configure.ac"},
    {"report --callers prase log", "no sampled function matches 'prase'; the nearest: 'parse'"},
    {"report --callees a log", "'a' matches 3 functions"},
    {"report --focus zzz log", "there is only 'main', 'walk', 'parse'"},
    {"report --thread second log", "no sampled thread matches 'second'; there is only 'first'"},
    {"annotate zzz log", "no sampled function matches 'zzz'"},
    {"report log >/dev/full", "No space left"},
    {"report --json log >/dev/full", "No space left"},
    {"report --help >/dev/full", "No space left"},
};

START_TEST(a_failure_is_named_and_exits_1)
{
    known_write_log(known_profile());

    struct outcome outcome = shell("\"$HOTCHARGE\" %s", failures[_i][0]);
    ck_assert_int_eq(outcome.status, 1);
    ck_assert(g_str_has_prefix(outcome.err, "hotcharge: "));
    assert_contains(outcome.err, failures[_i][1]);
}

TEST_CASE("report")
{
    tcase_add_test(tests, a_log_gives_the_report_that_its_run_gave);
    tcase_add_test(tests, json_has_every_function_unless_top_is_given);
    tcase_add_test(tests, merged_logs_add_up_and_have_no_share);
    tcase_add_test(tests, a_cut_log_is_reported_as_cut);
    tcase_add_loop_test(tests, a_log_is_cut_only_once_its_writer_has_gone, 0,
                        G_N_ELEMENTS(readers));
    tcase_add_test(tests, a_run_can_read_its_own_log);
    tcase_add_loop_test(tests, a_failure_is_named_and_exits_1, 0, G_N_ELEMENTS(failures));
}
