/* output.c - where an export goes, and what a failed one leaves. */
#include "views/export/logs.h"

static const struct {
    const char *command;
    int status;
    const char *message;
} failures[] = {
    {EXPORT "--format folded -o old absent", 1, "absent"},
    {EXPORT "--format pprof -o old log \"$SOURCE_DIR/README\"", 1, "README"},
    {EXPORT "--format folded -o old --focus nothing log", 1, "nothing"},
    {"ulimit -f 1; " EXPORT "--format flamegraph -o old log", 1, "old: File too large"},
    {"ulimit -f 1; " EXPORT "-o new.html log", 1, "new.html: File too large"},
    {EXPORT "--format folded -o absent/new log", 1, "absent/new: No such file"},
    {EXPORT "--format folded -o . log", 1, "Is a directory"},
    {EXPORT "--format pprof -o /dev/full log", 1, "No space left"},
    {EXPORT "-o full.perf.gz log", 1, "No space left"},
    {EXPORT "--format flamegraph log >/dev/full", 1, "No space left"},
    {EXPORT "--format folded -o ./log log", 2, "would overwrite the log"},
    {EXPORT "--format folded -o soft log", 2, "would overwrite the log"},
    {EXPORT "--format folded -o hard old log", 2, "would overwrite the log"},
    {EXPORT "--format folded -o log - <log", 2, "would overwrite the log"},
    {EXPORT "--format folded log >>log", 2, "would overwrite the log"},
    {EXPORT "--format svg -o old log", 2,
     "folded, pprof, flamegraph, perf-script or warm, not 'svg'"},
    {EXPORT "-o old log", 2, "needs a --format"},
    {EXPORT "--format folded -o '' log", 2, "needs a file's name"},
    {EXPORT "--format folded -o old", 2, "needs a log"},
};

START_TEST(a_failure_is_named_and_changes_no_file)
{
    known_write_log(known_profile());
    shell("echo precious >old; ln -s log soft; ln log hard; ln -s /dev/full full.perf.gz");

    const char *before = shell("ls -A; cksum old log soft hard").out;
    struct outcome outcome = shell("%s", failures[_i].command);
    ck_assert_int_eq(outcome.status, failures[_i].status);
    assert_contains(outcome.err, failures[_i].message);
    ck_assert_str_eq(shell("ls -A; cksum old log soft hard").out, before);
}

START_TEST(a_replaced_file_keeps_its_mode_and_the_link_to_it)
{
    known_write_log(known_profile());
    shell("echo stale >old; chmod 640 old; ln -s old link; " EXPORT "--format folded -o link log");
    ck_assert_str_eq(shell("readlink link; stat -c %%a old; head -1 old").out,
                     "old\n640\nmain 50\n");
}

static const char *const outputs[] = {"", "-o -", "-o /dev/stdout"};

START_TEST(standard_output_is_written_where_it_stands)
{
    known_write_log(known_profile());
    shell("echo first >out; " EXPORT "--format folded %s log >>out", outputs[_i]);
    ck_assert_str_eq(shell("head -2 out").out, "first\nmain 50\n");
}

static const char *const suffixes[][2] = {
    {"folded", "folded"}, {"pb.gz", "pprof"}, {"html", "flamegraph"}, {"perf", "perf-script"}};

START_TEST(a_suffix_chooses_the_format)
{
    known_write_log(known_profile());
    shell(EXPORT "-o out.%s log", suffixes[_i][0]);
    ck_assert_int_eq(shell(EXPORT "--format %s log | cmp - out.*", suffixes[_i][1]).status, 0);
}

START_TEST(an_empty_profile_is_exported_with_a_notice)
{
    known_write_log(known_empty_profile());

    struct outcome outcome = shell(EXPORT "-o out.%s log && ls out.*", suffixes[_i][0]);
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.err, "no samples");
}

START_TEST(a_cut_log_is_exported_with_a_notice)
{
    known_write_log(known_profile());

    struct outcome outcome = shell("head -c -5 log | " EXPORT "--format folded -");
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.out, "main;parse 200\n");
    assert_contains(outcome.err, "cut short");
}

START_TEST(a_format_with_no_place_for_unseen_time_says_so)
{
    struct hc_profile *profile = known_profile();

    known_write_log_to("seen", profile);
    profile->sum.system_ns += 1500ULL * KNOWN_PERIOD_NS;
    known_write_log(profile);

    assert_contains(shell(EXPORT "-o out.folded log").err,
                    "leaves out 6.00 s of unseen CPU time (75%");
    assert_contains(shell(EXPORT "-o out.pb.gz log").err,
                    "leaves out 6.00 s of unseen CPU time (75%");
    ck_assert_str_eq(shell(EXPORT "-o out.html log").err, "");
    ck_assert_str_eq(shell(EXPORT "-o out.folded seen").err, "");
}

TEST_CASE("output")
{
    tcase_add_loop_test(tests, a_failure_is_named_and_changes_no_file, 0, G_N_ELEMENTS(failures));
    tcase_add_test(tests, a_replaced_file_keeps_its_mode_and_the_link_to_it);
    tcase_add_loop_test(tests, standard_output_is_written_where_it_stands, 0,
                        G_N_ELEMENTS(outputs));
    tcase_add_loop_test(tests, a_suffix_chooses_the_format, 0, G_N_ELEMENTS(suffixes));
    tcase_add_loop_test(tests, an_empty_profile_is_exported_with_a_notice, 0,
                        G_N_ELEMENTS(suffixes));
    tcase_add_test(tests, a_cut_log_is_exported_with_a_notice);
    tcase_add_test(tests, a_format_with_no_place_for_unseen_time_says_so);
}
