/* api.c - a host of the first release, as it was built then and as it would be built now. */
#include "promises/promises.h"

static const char *const header_folders[] = {V1, "\"$SOURCE_DIR/include\""};

START_TEST(the_first_releases_program_builds_and_runs)
{
    struct outcome ran = shell("cc -O2 -Wall -Wextra -Werror -I%s " V1 "/program.c "
                               "\"$BUILD_DIR/.libs/libhotcharge.so.1\" "
                               "-Wl,-rpath,\"$BUILD_DIR/.libs\" && ./a.out",
                               header_folders[_i]);

    ck_assert_msg(ran.status == 0, "status %d: %.2000s", ran.status, ran.err);
}

START_TEST(that_program_makes_every_call_of_its_header)
{
    g_auto(GStrv) calls = g_strsplit(
        shell("sed -En 's/^(HOTCHARGE_API|static inline) .* (hotcharge_\\w+\\().*/\\2/p' " V1
              "/hotcharge.h")
            .out,
        "\n", 0);
    const char *program = shell("cat " V1 "/program.c").out;

    ck_assert_uint_gt(g_strv_length(calls), 30);
    for (char **call = calls; *call; call++)
        assert_contains(program, *call);
}

TEST_CASE("api")
{
    tcase_add_loop_test(tests, the_first_releases_program_builds_and_runs, 0,
                        G_N_ELEMENTS(header_folders));
    tcase_add_test(tests, that_program_makes_every_call_of_its_header);
}
