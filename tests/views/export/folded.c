/* folded.c - folded stacks of known profiles. */
#include "views/export/logs.h"

static const char *folded(const char *arguments)
{
    struct outcome outcome = shell(EXPORT "--format folded -o out %s && cat out", arguments);

    ck_assert_msg(outcome.status == 0, "%s", outcome.err);
    return outcome.out;
}

START_TEST(each_stack_is_a_line_with_its_samples)
{
    known_write_log(known_profile());
    ck_assert_str_eq(folded("log"), "main 50\n"
                                    "main;parse 200\n"
                                    "main;walk;walk;parse 100\n"
                                    "main;walk;walk;walk 150\n");
}

START_TEST(merged_logs_are_selected_from)
{
    known_write_log(known_profile());
    shell("gzip <log >other");
    ck_assert_str_eq(folded("--focus parse --ignore walk log - <other"), "main;parse 400\n");
}

START_TEST(threads_and_cut_stacks_of_the_same_names_share_a_line)
{
    struct hc_profile *profile = known_empty_profile();

    known_samples(profile, "run|step", 3, HC_STACK_WHOLE);
    hc_catalog_add_thread(profile->catalog, profile->catalog->processes->pdata[0], 71, "second");
    known_samples(profile, "run|step", 4, HC_STACK_WHOLE);
    known_samples(profile, "run|step", 5, HC_STACK_ENDS - 1);
    known_write_log(profile);
    ck_assert_str_eq(folded("log"), "run;step 12\n");
}

START_TEST(counts_follow_cpu_time_and_add_up_to_the_samples)
{
    struct hc_profile *profile = known_empty_profile();

    add_callee_of_main(profile, "long_calls", (struct hc_weight){50, 600000000});
    add_callee_of_main(profile, "short_calls", (struct hc_weight){50, 200000000});
    known_write_log(profile);
    ck_assert_str_eq(folded("log"), "main;long_calls 75\nmain;short_calls 25\n");
}

static const char *const names[][2] = {
    {"<[u8; 4] as Sum>::sum", "<[u8: 4] as Sum>::sum"},
    {"a 1\nb\r", "a 1\\x0ab\\x0d"},
    {"a\xe2\x80\xa8z", "a\\u2028z"},
    {"\xffz", "\xef\xbf\xbdz"},
    {"trace 12", "trace_12"},
    {" padded ", "_padded_"},
    {"", "[unnamed]"},
};

START_TEST(a_name_is_one_frame_of_one_line)
{
    struct hc_profile *profile = known_empty_profile();
    g_autofree char *expected = g_strdup_printf("main;%s 1\n", names[_i][1]);

    add_callee_of_main(profile, names[_i][0], (struct hc_weight){1, KNOWN_PERIOD_NS});
    known_write_log(profile);
    ck_assert_str_eq(folded("log"), expected);
}

TEST_CASE("folded")
{
    tcase_add_test(tests, each_stack_is_a_line_with_its_samples);
    tcase_add_test(tests, merged_logs_are_selected_from);
    tcase_add_test(tests, threads_and_cut_stacks_of_the_same_names_share_a_line);
    tcase_add_test(tests, counts_follow_cpu_time_and_add_up_to_the_samples);
    tcase_add_loop_test(tests, a_name_is_one_frame_of_one_line, 0, G_N_ELEMENTS(names));
}
