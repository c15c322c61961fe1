/* lua.c - a script written against the first release's Lua module. */
#include "promises/promises.h"

START_TEST(the_first_releases_script_runs)
{
    struct outcome ran = shell("LUA_CPATH=\"$BUILD_DIR/.libs/?.so\" lua5.4 " V1 "/script.lua");

    ck_assert_msg(ran.status == 0, "%.2000s", ran.err);
}

TEST_CASE("lua")
{
    tcase_add_test(tests, the_first_releases_script_runs);
}
