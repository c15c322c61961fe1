/* left_out.c - stands for the tests of the example VM, in a build that has none. */
#include "support/support.h"

START_TEST(the_example_vm_is_tested)
{
    skip_test("configure left out the example VM");
}

TEST_CASE("left_out")
{
    tcase_add_test(tests, the_example_vm_is_tested);
}
