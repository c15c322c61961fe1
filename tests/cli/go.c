/* go.c - a Go program that cannot be profiled is told how to become one that can. */
#include "support/support.h"

#define GO_BUILD "HOME=$PWD GOCACHE=$PWD/cache GOFLAGS= CGO_ENABLED=1 go build -o program "
#define RUN "\"$HOTCHARGE\" run --jitlog log ./program"

static const char PROGRAM[] = "package main\n"
                              "var sum int\n"
                              "//go:noinline\n"
                              "func spin() { for i := 0; i < 2e8; i++ { sum = sum*31 + i } }\n"
                              "func main() { spin() }\n";

static const char *const build_modes[] = {"exe", "pie"};

START_TEST(the_advice_for_go_gives_a_profile)
{
    skip_unless_installed("go");
    ck_assert(g_file_set_contents("main.go", PROGRAM, -1, NULL));

    struct outcome run = shell(GO_BUILD "-buildmode=%s main.go && " RUN, build_modes[_i]);
    ck_assert_msg(run.status == 0, "%.2000s", run.err);
    assert_contains(run.err, "add import _ \"runtime/cgo\"");

    run = shell("sed -i '1a import _ \"runtime/cgo\"' main.go && " GO_BUILD
                "-buildmode=%s main.go && " RUN,
                build_modes[_i]);
    ck_assert_msg(run.status == 0, "%.2000s", run.err);
    assert_lacks(run.err, "cannot be profiled");

    json_t *report = shell_json("flock log true && \"$HOTCHARGE\" report --json log");
    ck_assert_double_gt(function_value(report, "main.spin", "self"), 0.6);
}

TEST_CASE("go")
{
    tcase_add_loop_test(tests, the_advice_for_go_gives_a_profile, 0, G_N_ELEMENTS(build_modes));
}
