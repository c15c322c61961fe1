/* profiles.c - known workloads under a bare LD_PRELOAD, read back from their logs. */
#include "model/jitlog/reader.h"
#include "support/unharmed.h"
#include "target/api/targets.h"

static json_t *profile(const char *workload, const char *flags)
{
    g_autofree char *command =
        g_strconcat("HOTCHARGE_JITLOG=run.jitlog " PRELOADED "./workloads ", workload, NULL);

    build_target("workloads", "workloads.c", flags);

    struct outcome ran = run_target(command);
    ck_assert_str_eq(ran.out, "ok\n");
    assert_contains(ran.err, "hotcharge: ");
    return report_when_complete("run.jitlog");
}

/* The fraction of the samples whose stacks ended in this way. */
static double stacks(const json_t *report, const char *end)
{
    return number_at(json_object_get(report, "stacks"), end) / number_at(report, "samples");
}

/* Leaves out the time before sampling began, which is long under an emulator. */
static double total_of_sampled(const json_t *report, const char *function)
{
    return function_value(report, function, "total") *
           (1 + number_at(report, "unseen_seconds") / number_at(report, "sampled_seconds"));
}

static bool add_counter(const struct hc_jitlog_record *record, void *sum, GError **error)
{
    (void)error;
    if (record->mark == HC_MARK_COUNTER)
        *(guint64 *)sum += record->counter.count;
    return true;
}

static guint64 sum_of_counters(void)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    guint64 sum = 0;
    struct hc_jitlog_reader *reader = hc_jitlog_reader_new(add_counter, &sum);

    ck_assert(g_file_get_contents("run.jitlog", &bytes, &size, NULL));
    ck_assert(hc_jitlog_reader_feed(reader, (const guint8 *)bytes, size, NULL));
    hc_jitlog_reader_free(reader);
    return sum;
}

START_TEST(a_known_split_is_found_with_whole_stacks)
{
    json_t *report = profile("split", "");

    /* Four standard errors of 500 samples, or more. */
    ck_assert_double_eq_tol(function_value(report, "heavy", "self"), 0.6, 0.1);
    ck_assert_double_eq_tol(function_value(report, "medium", "self"), 0.3, 0.09);
    ck_assert_double_eq_tol(function_value(report, "light", "self"), 0.1, 0.06);
    ck_assert_double_gt(total_of_sampled(report, "one_round"), 0.97);
    ck_assert_double_gt(total_of_sampled(report, "main"), 0.97);
    ck_assert_double_ge(stacks(report, "whole"), 0.99);
    ck_assert_double_eq(function_value(report, "heavy", "triggers"), 1);
    ck_assert_double_eq_tol(number_at(report, "samples"), 500, 50);
    ck_assert_double_eq(number_at(report, "lost"), 0);
    ck_assert_double_eq(sum_of_counters(), number_at(report, "samples"));
}

START_TEST(each_thread_is_charged_for_its_own_time)
{
    json_t *report = profile("threads", "");

    ck_assert_double_eq_tol(total_of_sampled(report, "heavy"), 0.6, 0.06);
    ck_assert_double_eq_tol(total_of_sampled(report, "medium"), 0.3, 0.06);
    ck_assert_double_eq_tol(total_of_sampled(report, "light"), 0.1, 0.06);
    ck_assert_double_gt(stacks(report, "whole"), 0.97);
    ck_assert_double_eq(sum_of_counters(), number_at(report, "samples"));
}

START_TEST(a_stack_within_the_depth_limit_is_whole)
{
    json_t *report = profile("deep", "");

    ck_assert_double_eq(stacks(report, "too_deep"), 0);
    ck_assert_double_gt(total_of_sampled(report, "main"), 0.9);
}

START_TEST(a_stack_past_the_limit_keeps_its_innermost_frames_and_is_marked)
{
    json_t *report = profile("too_deep", "");

    ck_assert_double_gt(stacks(report, "too_deep"), 0.9);
    ck_assert_double_gt(total_of_sampled(report, "heavy"), 0.9);
    ck_assert_double_lt(total_of_sampled(report, "main"), 0.1);
}

START_TEST(stripped_code_has_whole_stacks_and_a_row_for_each_function)
{
    json_t *report = profile("deep", "-s");
    const json_t *hottest = json_array_get(json_object_get(report, "functions"), 0);

    assert_contains(json_string_value(json_object_get(hottest, "name")), "workloads+0x");
    ck_assert_double_gt(number_at(hottest, "self"), 0.8);
    ck_assert_double_gt(stacks(report, "whole"), 0.95);
}

START_TEST(a_linked_program_writes_a_log_when_asked)
{
    build_target("hottest", "hottest.c", LINKED);
    ck_assert_str_eq(run_target("HOTCHARGE_JITLOG=run.jitlog HOTCHARGE_TOP=0 ./hottest own").err,
                     "");
    ck_assert_double_gt(function_value(report_when_complete("run.jitlog"), "own_work", "self"),
                        0.7);
}

TEST_CASE("profiles")
{
    tcase_add_test(tests, a_known_split_is_found_with_whole_stacks);
    tcase_add_test(tests, each_thread_is_charged_for_its_own_time);
    tcase_add_test(tests, a_stack_within_the_depth_limit_is_whole);
    tcase_add_test(tests, a_stack_past_the_limit_keeps_its_innermost_frames_and_is_marked);
    tcase_add_test(tests, stripped_code_has_whole_stacks_and_a_row_for_each_function);
    tcase_add_test(tests, a_linked_program_writes_a_log_when_asked);
}
