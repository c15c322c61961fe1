/* api.c - a host of each release, as it was built then and as it would be built now. */
#include "promises/promises.h"

START_TEST(a_releases_program_builds_and_runs)
{
    const char *release = releases[_i / 2];
    const char *header_folder = _i % 2 ? "\"$SOURCE_DIR/include\"" : release;
    struct outcome ran = shell("cc -O2 -Wall -Wextra -Werror -I%s %s/program.c "
                               "\"$BUILD_DIR/.libs/libhotcharge.so.1\" "
                               "-Wl,-rpath,\"$BUILD_DIR/.libs\" && ./a.out",
                               header_folder, release);

    ck_assert_msg(ran.status == 0, "status %d: %.2000s", ran.status, ran.err);
}

START_TEST(the_programs_make_every_call_of_their_headers)
{
    g_auto(GStrv) calls = g_strsplit(
        shell("sed -En 's/^(HOTCHARGE_API|static inline) .* (hotcharge_\\w+\\().*/\\2/p' " V1_1
              "/hotcharge.h")
            .out,
        "\n", 0);
    const char *program = shell("cat " V1 "/program.c " V1_1 "/program.c").out;

    ck_assert_uint_gt(g_strv_length(calls), 30);
    for (char **call = calls; *call; call++)
        assert_contains(program, *call);
}

TEST_CASE("api")
{
    tcase_add_loop_test(tests, a_releases_program_builds_and_runs, 0, 2 * G_N_ELEMENTS(releases));
    tcase_add_test(tests, the_programs_make_every_call_of_their_headers);
}
