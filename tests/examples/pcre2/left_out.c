/* left_out.c - stands for the tests of the PCRE2 example, in a build that has none. */
#include "support/support.h"

START_TEST(the_pcre2_example_is_tested)
{
    skip_test("configure left out the PCRE2 example");
}

TEST_CASE("left_out")
{
    tcase_add_test(tests, the_pcre2_example_is_tested);
}
