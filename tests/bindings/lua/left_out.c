/* left_out.c - stands for the tests of the Lua module, in a build that has none. */
#include "support/support.h"

START_TEST(the_lua_module_is_tested)
{
    skip_test("configure left out the Lua module");
}

TEST_CASE("left_out")
{
    tcase_add_test(tests, the_lua_module_is_tested);
}
