/* sandbox.c - names for programs whose paths exist only in a sandbox with its own pids. */
#include "collector/symbols/binaries.h"

#define SANDBOX "bwrap --dev-bind / / --unshare-pid --proc /proc --tmpfs \"$PWD/inside\" "

static const char *const build_id_flags[] = {"-Wl,--build-id", "-Wl,--build-id=none"};

/* Both have the same pid and the same path, at the same time. */
START_TEST(programs_in_two_sandboxes_have_their_own_names)
{
    if (shell("mkdir inside && " SANDBOX "true").status != 0)
        skip_test("bubblewrap is not installed, or may not make namespaces");
    must_run("for name in first second; do gcc -O2 %s -Dkeep_busy=in_$name -o $name " PROGRAMS
             "busy.c || exit; done",
             build_id_flags[_i]);

    const char *report =
        shell("$HOTCHARGE run -- sh -c 'for name in first second; do " SANDBOX
              "--ro-bind $name \"$PWD/inside/busy\" \"$PWD/inside/busy\" & done; wait'")
            .err;
    assert_contains(report, "in_first");
    assert_contains(report, "in_second");
    assert_lacks(report, "damaged");
}

TEST_CASE("sandbox")
{
    tcase_add_loop_test(tests, programs_in_two_sandboxes_have_their_own_names, 0,
                        G_N_ELEMENTS(build_id_flags));
}
