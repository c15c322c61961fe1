/* trees.c - one profile for a tree of processes, however its members end. */
#include "collector/target.h"

static const char *const ways[] = {"HOTCHARGE_JITLOG=log " PRELOAD, RUN "--jitlog log "};

/* In seconds. Start-up adds a little to what a target spins. */
static void assert_cpu(double kernel, double sampled)
{
    shell("flock log true");
    json_t *report = report_on("log");

    ck_assert_double_eq_tol(number_at(report, "cpu_seconds"), kernel + 0.03, 0.06);
    ck_assert_double_eq_tol(number_at(report, "samples") / 250, sampled, 0.08);
}

static const struct {
    const char *command;
    double kernel;
    double sampled;
} trees[] = {
    {"sh -c './target spin 200 & ./target spin 200; wait'", 0.4, 0.4},
    {"sh -c './target spin 200; exec ./target spin 200'", 0.4, 0.4},
    {"sh -c './target spin 200; env -i ./static spin 200; :'", 0.4, 0.2},
    {"./target spin 400 9", 0.4, 0.4},
    {"sh -c '(./target spin 400 9 &) | cat'", 0.4, 0.4},
};

START_TEST(the_kernels_count_covers_the_tree)
{
    build_target("target", "");
    if (strstr(trees[_i / 2].command, "static"))
        build_target("static", "-static");
    struct outcome run = shell("%s %s", ways[_i % 2], trees[_i / 2].command);

    ck_assert_int_eq(occurrences(run.err, " Hz"), 1);
    assert_cpu(trees[_i / 2].kernel, trees[_i / 2].sampled);
}

START_TEST(a_daemon_is_logged_after_the_report)
{
    build_target("target", "");
    /* This returns only when nothing holds its stdout or stderr. */
    struct outcome run = shell("mkfifo go; %s sh -c '(read _ <go; exec ./target spin 300) "
                               "</dev/null >/dev/null 2>&1 &'",
                               ways[_i]);

    assert_contains(run.err, "samples");
    ck_assert_int_eq(shell("flock -n log true").status, 1);
    shell("echo >go");
    assert_cpu(0.3, 0.3);
}

START_TEST(a_static_program_is_announced_and_its_time_is_unseen)
{
    build_target("static", "-static");
    struct outcome run = shell("%s./static spin 200", ways[1]);

    assert_contains(run.err, "./static is statically linked, so it cannot be profiled");
    assert_cpu(0.2, 0);
    run = shell("echo '#! ./static spin' >0; chmod +x 0; " RUN "./0");
    assert_contains(run.err, "./static is statically linked");
}

START_TEST(a_nested_run_has_a_profile_of_its_own)
{
    build_target("target", "");
    shell(RUN "--jitlog outer env ASAN_OPTIONS=verify_asan_link_order=0 %s ./target spin 200",
          ways[1]);
    assert_cpu(0.2, 0.2);
    ck_assert_double_eq(function_value(report_on("outer"), "spin", "self"), 0);
}

TEST_CASE("trees")
{
    tcase_add_loop_test(tests, the_kernels_count_covers_the_tree, 0, 2 * G_N_ELEMENTS(trees));
    tcase_add_loop_test(tests, a_daemon_is_logged_after_the_report, 0, 2);
    tcase_add_test(tests, a_static_program_is_announced_and_its_time_is_unseen);
    tcase_add_test(tests, a_nested_run_has_a_profile_of_its_own);
}
