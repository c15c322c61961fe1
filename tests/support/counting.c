/* counting.c - every skip is printed and counted, and one that is not expected fails. */
#include "support/support.h"

#define SPECIMEN(settings)                                                                         \
    "env -u CK_RUN_CASE -u EXPECTED_SKIPS -u SKIPPED_TESTS " settings                              \
    " \"$BUILD_DIR\"/tests/support/specimen"
#define SUMMARIZE "\"$SOURCE_DIR\"/tests/support/summarize "

static const struct {
    const char *command;
    int status;
    const char *line;
    const char *totals;
} runs[] = {
    {SPECIMEN(""), 0, "skipped lacks_a_program: no-such-program is not installed\n",
     "\n1 passed, 0 failed, 2 skipped\n"},
    {"echo 'lacks_a_program  why' >list; " SPECIMEN("EXPECTED_SKIPS=$PWD/list"), 1,
     "lacks_a_permission:0: a skip that is not expected: this fails here: false\n",
     "\n1 passed, 1 failed, 1 skipped\n"},
    {"echo 'has_all_it_needs  why' >list; " SPECIMEN("SKIPPED_TESTS=$PWD/list"), 0,
     "skipped has_all_it_needs:0: why\n", "\n0 passed, 0 failed, 3 skipped\n"},
    {SPECIMEN("") " >log; " SUMMARIZE "log log", 0,
     "skipped lacks_a_permission: this fails here: false\n", "\n2 passed, 0 failed, 4 skipped\n"},
    {SPECIMEN("") " >log; echo crashed >other; " SUMMARIZE "other log", 1, "crashed\n",
     "\n1 passed, 1 failed, 2 skipped\n"},
};

START_TEST(skips_are_printed_and_counted)
{
    struct outcome run = shell("%s", runs[_i].command);

    assert_contains(run.out, runs[_i].line);
    ck_assert_msg(g_str_has_suffix(run.out, runs[_i].totals), "%.2000s", run.out);
    ck_assert_int_eq(run.status, runs[_i].status);
}

TEST_CASE("counting")
{
    tcase_add_loop_test(tests, skips_are_printed_and_counted, 0, G_N_ELEMENTS(runs));
}
