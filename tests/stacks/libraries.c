/* libraries.c - code in libraries that come and go has the right name and the right rules. */
#include "support/unharmed.h"

/* Without capabilities, the collector cannot open a deleted file through /proc/PID/map_files. */
#define POWERLESS "$([ $(id -u) = 0 ] && echo setpriv --bounding-set=-all) "

static const struct {
    const char *name;
    const char *settings;
    double other_seconds;
} loads[] = {
    {"reused", "", 0.1},    {"reused", "HOTCHARGE_HZ=5000", 0.1},
    {"moved", "", 0},       {"rebuilt", "", 0.1},
    {"deleted", "", 0},     {"deleted", POWERLESS "env", 0},
    {"in_memory", "", 0},   {"in_memory", POWERLESS "env", 0},
    {"left_behind", "", 0}, {"own_namespace", "", 0},
};

START_TEST(a_library_is_named_and_walked_through)
{
    g_autofree char *command = g_strconcat("./loader ", loads[_i].name, NULL);

    ck_assert_int_eq(shell("for file in loader first.so other.so; do "
                           "cp \"$BUILD_DIR\"/tests/stacks/$file . || exit; done")
                         .status,
                     0);

    json_t *report = profile_unharmed(loads[_i].settings, command);
    ck_assert_double_eq_tol(self_seconds(report, "in_first"), 0.2, 0.06);
    ck_assert_double_eq_tol(self_seconds(report, "in_other"), loads[_i].other_seconds, 0.05);
    ck_assert_double_le(number_at(json_object_get(report, "stacks"), "cut"),
                        1 + number_at(report, "samples") / 100);
}
END_TEST

/* patchelf leaves libraries like these, whose first bytes are the same in every build. */
START_TEST(builds_are_told_apart_by_a_distant_build_id)
{
    struct outcome built = shell(
        "echo '{ global: entry; local: *; };' > exports && build() { "
        "cc -O2 -shared -fPIC -I\"$SOURCE_DIR\"/tests "
        "\"$SOURCE_DIR\"/tests/stacks/targets/plugin.c "
        "-Wl,--version-script=exports,--section-start=.note.gnu.build-id=0x100000 \"$@\"; } && "
        "build -o first.so && build -Din_first=in_other -DFRAME_BYTES=2000 -o other.so");

    ck_assert_msg(built.status == 0, "%s", built.err);

    json_t *report = profile_unharmed("", "\"$BUILD_DIR\"/tests/stacks/loader rebuilt");
    ck_assert_double_eq_tol(self_seconds(report, "in_other"), 0.1, 0.05);
}
END_TEST

TEST_CASE("libraries")
{
    tcase_add_loop_test(tests, a_library_is_named_and_walked_through, 0, G_N_ELEMENTS(loads));
    tcase_add_test(tests, builds_are_told_apart_by_a_distant_build_id);
}
