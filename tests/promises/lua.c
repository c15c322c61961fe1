/* lua.c - a script written against each release's Lua module. */
#include "promises/promises.h"

START_TEST(a_releases_script_runs)
{
    struct outcome ran =
        shell("LUA_CPATH=\"$BUILD_DIR/.libs/?.so\" lua5.4 %s/script.lua", releases[_i]);

    ck_assert_msg(ran.status == 0, "%.2000s", ran.err);
}

TEST_CASE("lua")
{
    tcase_add_loop_test(tests, a_releases_script_runs, 0, G_N_ELEMENTS(releases));
}
