/* policies.c - runs the example VM: its answers, its ways into compiled code, and its log. */
#include "model/jitlog/reader.h"
#include "support/unharmed.h"

#include <stdlib.h>

/* libgccjit does not free all that it allocates. */
#define VM "ASAN_OPTIONS=\"$ASAN_OPTIONS:detect_leaks=0\" \"$BUILD_DIR/examples/vm/vm\" "

static const char *const workloads[] = {"kernel", "phases", "flat", "startup",
                                        "server", "tail",   "costs"};

static struct outcome run(const char *workload, const char *policy)
{
    struct outcome outcome = shell(VM "--scale 0.01 %s %s", workload, policy);

    ck_assert_msg(outcome.status == 0, "%s %s: %s", workload, policy, outcome.err);
    return outcome;
}

static long figure(struct outcome outcome, const char *label)
{
    const char *place = strstr(outcome.err, label);

    ck_assert_ptr_nonnull(place);
    return strtol(place + strlen(label), NULL, 10);
}

START_TEST(every_policy_gives_the_same_answers)
{
    struct outcome never = run(workloads[_i], "never");
    ck_assert_str_ne(never.out, "");
    ck_assert_int_eq(figure(never, "compiled="), 0);

    /* It waits, so that compiled code is what gives the answer however slow the compiler is. */
    struct outcome oracle = run(workloads[_i], "oracle --wait");
    ck_assert_str_eq(oracle.out, never.out);
    ck_assert_int_gt(figure(oracle, "compiled="), 0);
    ck_assert_int_eq(figure(oracle, "wasted="), 0);

    ck_assert_str_eq(run(workloads[_i], "counter --threshold 10000").out, never.out);
    ck_assert_str_eq(run(workloads[_i], "hotcharge --budget 5").out, never.out);
}

/* Each stops the interpreter at another point of a routine's first call. */
static const int thresholds[] = {2, 9, 1000};

START_TEST(a_running_loop_moves_into_compiled_code)
{
    g_autofree char *counter = g_strdup_printf("counter --wait --threshold %d", thresholds[_i]);
    struct outcome counted = run("phases", counter);

    ck_assert_str_eq(counted.out, run("phases", "oracle --wait").out);
    ck_assert_int_eq(figure(counted, "loop_entries="), 3);
}

/* At this scale the rounds are few, and only small functions reach a scaled threshold. */
START_TEST(a_scaled_counter_asks_more_of_a_large_function)
{
    long plain = figure(run("costs", "counter --wait --threshold 20000"), "compiled=");
    long scaled = figure(run("costs", "counter --wait --threshold 20000 --scaled"), "compiled=");

    ck_assert_int_gt(scaled, 0);
    ck_assert_int_lt(scaled, plain);
}

struct compile_records {
    int done, declined, replaced, with_reason;
};

static bool count_record(const struct hc_jitlog_record *record, void *context,
                         G_GNUC_UNUSED GError **error)
{
    struct compile_records *seen = context;

    seen->done += record->mark == HC_MARK_STITCH_BRIDGE;
    seen->declined += record->mark == HC_MARK_ABORT_TRACE;
    seen->replaced += record->mark == HC_MARK_REDIRECT_ASSEMBLER;
    if (record->mark == HC_MARK_RESOP &&
        g_strstr_len(record->resop.text.bytes, record->resop.text.size, "does not take OP_PRINT"))
        seen->with_reason++;
    return true;
}

static struct compile_records read_compile_records(const char *path)
{
    struct compile_records seen = {0};
    struct hc_jitlog_reader *reader = hc_jitlog_reader_new(count_record, &seen);
    g_autofree char *bytes = NULL;
    gsize size;

    ck_assert(g_file_get_contents(path, &bytes, &size, NULL));
    ck_assert(hc_jitlog_reader_feed(reader, (const guint8 *)bytes, size, NULL));
    hc_jitlog_reader_free(reader);
    return seen;
}

START_TEST(the_log_holds_a_done_a_declined_and_a_replaced_compile)
{
    struct outcome outcome =
        shell("HOTCHARGE_JITLOG=vm.jitlog " VM "--scale 3 kernel hotcharge --tiered");
    ck_assert_msg(outcome.status == 0, "%s", outcome.err);
    ck_assert_str_eq(outcome.out, shell(VM "--scale 3 kernel oracle --wait").out);

    json_t *report = report_when_complete("vm.jitlog");
    const json_t *kernel = json_array_get(json_object_get(report, "compiles"), 0);
    ck_assert_str_eq(json_string_value(json_object_get(kernel, "name")), "mandelbrot_row");
    ck_assert_double_eq(number_at(kernel, "triggers"), 2);
    ck_assert_double_gt(function_value(report, "mandelbrot_row", "self"), 0.5);
    json_decref(report);

    struct compile_records seen = read_compile_records("vm.jitlog");
    ck_assert_int_eq(seen.done, 2);
    ck_assert_int_eq(seen.replaced, 1);
    ck_assert_int_eq(seen.declined, 1);
    ck_assert_int_eq(seen.with_reason, 1);
}

START_TEST(a_warm_run_leaves_a_log_for_the_next)
{
    ck_assert_int_eq(shell("HOTCHARGE_JITLOG=vm.jitlog " VM "kernel hotcharge").status, 0);
    for (int round = 0; round < 2; round++) {
        struct outcome warm =
            shell("HOTCHARGE_WARM=vm.jitlog HOTCHARGE_JITLOG=vm.jitlog " VM "kernel hotcharge");

        assert_lacks(warm.err, "no warm start");
        assert_contains(shell("\"$HOTCHARGE\" export --format warm vm.jitlog").out,
                        "\nmandelbrot_row\t\t0\t");
    }
}

#define COMPARE                                                                                    \
    "ASAN_OPTIONS=\"$ASAN_OPTIONS:detect_leaks=0\" \"$SOURCE_DIR/scripts/compare-policies\" "      \
    "--vm \"$BUILD_DIR/examples/vm/vm\" --program \"$HOTCHARGE\" --results runs "                  \
    "--scale 0.02 --runs 2 --threshold 1000 kernel"

START_TEST(the_comparison_has_every_row_and_repeats_no_run)
{
    struct outcome first = shell(COMPARE);

    ck_assert_msg(first.status == 0, "%s", first.err);
    assert_contains(first.out, "\n| never | ");
    assert_contains(first.out, "\n| hotcharge, warm | ");
    assert_contains(first.out, "\n| 1,000 scaled | ");
    ck_assert_str_eq(shell("grep -c never runs; grep -c oracle runs").out, "1\n2\n");
    ck_assert_str_eq(shell(COMPARE).out, first.out);
}

static const struct {
    const char *arguments, *message;
} mistakes[] = {{"kernel", "a workload and a policy"},
                {"kernal never", "the workload must be"},
                {"kernel always", "the policy must be"},
                {"--scale nan kernel never", "--scale must be"},
                {"--threshold 0 kernel counter", "--threshold must be"},
                {"--budget -1 kernel hotcharge", "--budget must be"}};

START_TEST(a_mistake_is_named)
{
    struct outcome outcome = shell(VM "%s", mistakes[_i].arguments);

    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, mistakes[_i].message);
}

TEST_CASE("policies")
{
    tcase_add_loop_test(tests, every_policy_gives_the_same_answers, 0, G_N_ELEMENTS(workloads));
    tcase_add_loop_test(tests, a_running_loop_moves_into_compiled_code, 0,
                        G_N_ELEMENTS(thresholds));
    tcase_add_test(tests, a_scaled_counter_asks_more_of_a_large_function);
    tcase_add_test(tests, the_log_holds_a_done_a_declined_and_a_replaced_compile);
    tcase_add_test(tests, a_warm_run_leaves_a_log_for_the_next);
    tcase_add_test(tests, the_comparison_has_every_row_and_repeats_no_run);
    tcase_add_loop_test(tests, a_mistake_is_named, 0, G_N_ELEMENTS(mistakes));
}
