/* specimen.c - a test program for counting.c to run: one test passes, and two skip themselves. */
#include "support/support.h"

START_TEST(has_all_it_needs)
{
    skip_unless_installed("sh");
    skip_unless_succeeds("true");
}

START_TEST(lacks_a_program)
{
    skip_unless_installed("no-such-program");
    ck_abort_msg("it went on");
}

START_TEST(lacks_a_permission)
{
    skip_unless_succeeds("false");
    ck_abort_msg("it went on");
}

TEST_CASE("specimen")
{
    tcase_add_test(tests, has_all_it_needs);
    tcase_add_test(tests, lacks_a_program);
    tcase_add_test(tests, lacks_a_permission);
}
