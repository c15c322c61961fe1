/* churn.c - under code that comes and goes, the report at exit folds and the logs keep all. */
#include "collector/target.h"

static double count_evals(const json_t *report)
{
    const json_t *functions = json_object_get(report, "functions");
    double evals = 0;

    for (size_t i = 0; i < json_array_size(functions); i++)
        evals += g_str_has_prefix(
            json_string_value(json_object_get(json_array_get(functions, i), "name")), "eval ");
    return evals;
}

START_TEST(the_report_folds_and_says_so_but_the_logs_keep_all)
{
    enum { EVALS = 5000 };
    struct outcome run = shell(RUN "--jitlog log-%%t %s \"$BUILD_DIR\"/tests/collector/evals %d",
                               _i ? "--rotate 0.1" : "", EVALS);

    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, "[cold functions]");
    assert_contains(run.err, "the coldest functions whose code is gone are one row");
    ck_assert_double_eq(count_evals(report_on("log-*")), EVALS);
    assert_lacks(shell("\"$HOTCHARGE\" report log-*").out, "cold functions");
}

TEST_CASE("churn")
{
    tcase_add_loop_test(tests, the_report_folds_and_says_so_but_the_logs_keep_all, 0, 2);
}
