/* command.c - hotcharge diff on the logs of known profiles. */
#include "support/known.h"
#include "support/support.h"

#define DIFF "\"$HOTCHARGE\" diff "

static struct hc_profile *run_of(guint64 steady, const char *stack, guint64 samples)
{
    struct hc_profile *profile = known_empty_profile();

    known_samples(profile, "main|steady", steady, HC_STACK_WHOLE);
    known_samples(profile, stack, samples, HC_STACK_WHOLE);
    return profile;
}

static void save_slow_down(void)
{
    known_write_log_to("old", run_of(2500, "main|parse", 1250));
    known_write_log_to("new", run_of(2500, "main|parse", 1500));
}

START_TEST(text_is_aligned_and_marks_only_the_change)
{
    save_slow_down();
    ck_assert_str_eq(
        shell(DIFF "old new").out,
        "old: demo, 15.00 s CPU, 3750 samples at 250 Hz\n"
        "new: demo, 16.00 s CPU, 4000 samples at 250 Hz\n"
        "       old       new    change      by  verdict  function         module\n"
        "  15.000 s  16.000 s  +1.000 s   +6.7%    noise  (whole program)\n"
        "   5.000 s   6.000 s  +1.000 s  +20.0%   slower  parse            libdemo.so\n"
        "  10.000 s  10.000 s  +0.000 s   +0.0%    noise  steady           libdemo.so\n"
        "result: 1 function changed by more than the noise\n");
}

START_TEST(json_gives_times_and_verdicts)
{
    save_slow_down();

    json_t *diff = shell_json("gzip <new | " DIFF "--json old -");
    json_t *parse = json_array_get(json_object_get(diff, "functions"), 0);
    ck_assert_double_eq(number_at(parse, "old_seconds"), 5);
    ck_assert_double_eq(number_at(parse, "change"), 0.2);
    ck_assert(json_is_true(json_object_get(parse, "significant")));
    ck_assert_str_eq(json_string_value(json_object_get(parse, "direction")), "slower");
    ck_assert_double_eq(function_value(diff, "steady", "new_seconds"), 10);
    ck_assert_double_eq(number_at(json_object_get(diff, "program"), "change_seconds"), 1);
    ck_assert(json_is_false(json_object_get(diff, "regression")));
}

static const struct {
    const char *arguments;
    int status;
    const char *says;
} statuses[] = {
    {"old new", 0, "slower"},
    {"--threshold 15 old new", 1, "! slower"},
    {"--threshold ' 15 % ' --json old new", 1, "\"regression\": true"},
    {"--threshold 15 --top 0 old new", 1, "regression (!)"},
    {"--threshold 25% old new", 0, "no regression"},
    {"--threshold 0 new old", 0, "faster"},
    {"--threshold 0 old old", 0, "nothing changed"},
    {"--threshold 0 --noise 30 old new", 0, "nothing changed"},
    {"--threshold 0 --ignore parse old new", 0, "nothing changed"},
    {"--threshold 0.05 old new", 2, "0.05% or 5%"},
    {"--threshold 5s old new", 2, "percentage"},
    {"--threshold nan old new", 2, "percentage"},
    {"--noise=-1 old new", 2, "percentage"},
    {"old", 2, "two logs"},
    {"old new new", 2, "two logs"},
    {"- - <old", 2, "standard input"},
    {"old missing", 2, "missing"},
    {"--focus nothing old new", 2, "the old log"},
    {"old new >/dev/full", 2, "cannot write"},
    {"old cut", 0, "new run: the log was cut short"},
    {"--threshold 25 old cut", 2, "the new one is incomplete"},
};

START_TEST(the_status_tells_a_regression_from_an_error)
{
    save_slow_down();

    struct outcome outcome =
        shell("head -c -5 new >cut; exec 2>&1; " DIFF "%s", statuses[_i].arguments);
    ck_assert_int_eq(outcome.status, statuses[_i].status);
    assert_contains(outcome.out, statuses[_i].says);
}

START_TEST(added_work_is_a_regression_and_a_new_name_is_not)
{
    known_write_log_to("old", run_of(2500, "main|before", 500));
    known_write_log_to("renamed", run_of(2500, "main|after", 500));
    known_write_log_to("added", run_of(2500, "main|before|after", 1000));

    struct outcome renamed = shell(DIFF "--threshold 5 old renamed");
    ck_assert_int_eq(renamed.status, 0);
    assert_contains(renamed.out, "new  after");
    assert_contains(renamed.out, "gone  before");
    assert_contains(shell(DIFF "--threshold 5 old added").out, "! new  after");
}

START_TEST(unseen_time_counts_for_the_whole_program)
{
    struct hc_profile *with_static_helper = run_of(500, "main", 500);

    with_static_helper->sum.user_ns *= 2;
    known_write_log_to("old", run_of(500, "main", 500));
    known_write_log_to("new", with_static_helper);

    struct outcome outcome = shell(DIFF "--threshold 50 old new");
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.out, "new run: 4.00 s of CPU time is unseen");
    assert_contains(outcome.out, "no one function");
    assert_lacks(outcome.out, "machine's speed");
}

START_TEST(system_time_that_one_clock_misses_is_no_change)
{
    struct hc_profile *timer = run_of(1000, "main|write", 600);
    struct hc_profile *perf = run_of(1000, "main|write", 100);

    timer->sum.user_ns = perf->sum.user_ns;
    timer->sum.system_ns = perf->sum.system_ns = 510ULL * KNOWN_PERIOD_NS;
    hc_notes_add(&perf->sum.notes, HC_KEY_PERF_CLOCK, "", 1);
    known_write_log_to("timer", timer);
    known_write_log_to("perf", perf);

    const char *out = shell(DIFF "perf timer").out;
    assert_contains(out, "only the new run's clock");
    assert_contains(out, "unclear  write");
    assert_contains(out, "nothing surely changed; the different clocks leave 1 change unclear");
    assert_contains(shell(DIFF "--focus write perf timer").out, "unclear  (whole program)");
}

/* A run with 4 s of system time, and `writes` samples in a function `write` of `module`. */
static void save_writer(const char *path, const char *module, guint64 writes, guint64 parses,
                        bool uses_perf)
{
    struct hc_profile *profile = run_of(500, "main|parse", parses);
    struct hc_object write = *known_object(profile, "main");

    write.name = "__GI___libc_write";
    write.module = hc_catalog_module(profile->catalog, module, "", "");
    known_row(profile, known_call(profile, NULL, &write, 0), known_weight(writes));
    profile->sum.system_ns = 1000ULL * KNOWN_PERIOD_NS;
    profile->sum.user_ns = (600 + parses) * KNOWN_PERIOD_NS;
    if (uses_perf)
        hc_notes_add(&profile->sum.notes, HC_KEY_PERF_CLOCK, "", 1);
    known_write_log_to(path, profile);
}

START_TEST(a_system_call_may_hold_more_than_the_kernel_counted)
{
    save_writer("timer", "libc.so.6", 1400, 500, false);
    save_writer("perf", "libc.so.6", 1, 500, true);
    assert_contains(shell(DIFF "timer perf").out, "unclear  __GI___libc_write");
}

static const char *const writers[][2] = {
    {"libc.so.6", "-90.0%   faster  parse"},
    {"libdemo.so", "-90.0%  unclear  parse"},
};

START_TEST(system_time_in_system_calls_hides_no_other_change)
{
    save_writer("timer", writers[_i][0], 1100, 500, false);
    save_writer("perf", writers[_i][0], 100, 50, true);

    const char *out = shell(DIFF "timer perf").out;
    assert_contains(out, writers[_i][1]);
    assert_contains(out, "unclear  __GI___libc_write");
}

START_TEST(a_change_of_everything_alike_may_be_the_machine)
{
    known_write_log_to("old", run_of(1000, "main", 1000));
    known_write_log_to("alike", run_of(1500, "main", 1500));
    known_write_log_to("one", run_of(1000, "main", 2000));
    assert_contains(shell(DIFF "old alike").out, "machine's speed");
    assert_lacks(shell(DIFF "old one").out, "machine's speed");
}

START_TEST(too_few_samples_are_said_and_mark_nothing)
{
    known_write_log_to("empty", known_empty_profile());
    known_write_log_to("old", run_of(1, "main", 1));
    known_write_log_to("new", run_of(5, "main", 2));

    const char *out = shell(DIFF "old new").out;
    assert_contains(out, "old run: too few samples");
    assert_contains(out, "nothing changed");
    assert_contains(shell(DIFF "empty empty").out, "none was taken");
    ck_assert(json_is_false(json_object_get(shell_json(DIFF "--json empty old"), "significant")));
}

START_TEST(hostile_names_stay_text)
{
    struct hc_profile *hostile = run_of(500, "\033[2J%n\n\xff\"", 500);

    hostile->sum.command = hc_catalog_text(hostile->catalog, "\033]0;title\a");
    known_write_log_to("old", run_of(500, "main", 500));
    known_write_log_to("new", hostile);

    const char *out = shell(DIFF "old new").out;
    assert_contains(out, "[2J%n");
    assert_lacks(out, "\033");
    ck_assert(g_utf8_validate(out, -1, NULL));
    ck_assert_double_eq(function_value(shell_json(DIFF "--json old new"),
                                       "\033[2J%n\n\xef\xbf\xbd\"", "new_seconds"),
                        2);
}

static const struct {
    const char *arguments;
    const char *message;
} bad_outputs[] = {
    {"-o diff.txt old new", "must end in .html"},
    {"-o '' old new", "needs a file's name"},
    {"-o link.html old new", "would overwrite the log"},
    {"-o - --json old new", "cannot both go"},
    {"-o nowhere/diff.html --threshold 5 old new", "No such file"},
    {"-o - --threshold 5 old new >/dev/full", "No space left"},
};

START_TEST(a_page_that_cannot_be_written_is_an_error_and_no_regression)
{
    save_slow_down();

    struct outcome outcome = shell("ln -s old link.html; " DIFF "%s", bad_outputs[_i].arguments);
    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, bad_outputs[_i].message);
}

START_TEST(a_page_comes_beside_the_text_and_the_status)
{
    save_slow_down();

    struct outcome outcome = shell(DIFF "--threshold 5 -o diff.html old new");
    ck_assert_int_eq(outcome.status, 1);
    ck_assert_str_eq(outcome.out, shell(DIFF "--threshold 5 old new").out);
    ck_assert_int_eq(shell(DIFF "--threshold 5 -o - old new | cmp - diff.html").status, 0);
}

TEST_CASE("command")
{
    tcase_add_test(tests, text_is_aligned_and_marks_only_the_change);
    tcase_add_test(tests, json_gives_times_and_verdicts);
    tcase_add_loop_test(tests, the_status_tells_a_regression_from_an_error, 0,
                        G_N_ELEMENTS(statuses));
    tcase_add_test(tests, added_work_is_a_regression_and_a_new_name_is_not);
    tcase_add_test(tests, unseen_time_counts_for_the_whole_program);
    tcase_add_test(tests, system_time_that_one_clock_misses_is_no_change);
    tcase_add_test(tests, a_system_call_may_hold_more_than_the_kernel_counted);
    tcase_add_loop_test(tests, system_time_in_system_calls_hides_no_other_change, 0,
                        G_N_ELEMENTS(writers));
    tcase_add_test(tests, a_change_of_everything_alike_may_be_the_machine);
    tcase_add_test(tests, too_few_samples_are_said_and_mark_nothing);
    tcase_add_test(tests, hostile_names_stay_text);
    tcase_add_loop_test(tests, a_page_that_cannot_be_written_is_an_error_and_no_regression, 0,
                        G_N_ELEMENTS(bad_outputs));
    tcase_add_test(tests, a_page_comes_beside_the_text_and_the_status);
}
