/* trees.c - one profile for a tree of processes, however its members end. */
#include "collector/target.h"

#include <linux/capability.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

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
    double preloaded;
} trees[] = {
    {"sh -c './target spin 200 & ./target spin 200; wait'", 0.4, 0.4},
    {"sh -c './target spin 200; exec ./target spin 200'", 0.4, 0.4},
    {"sh -c './target spin 200; env -i ./static spin 200; :'", 0.4, 0.2},
    {"./target spawn 400", 0.4, 0.4},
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
    /* Only `run` samples from outside. */
    assert_cpu(trees[_i / 2].kernel, _i % 2 ? trees[_i / 2].kernel : trees[_i / 2].preloaded);
}

START_TEST(a_daemon_is_logged_after_the_report)
{
    build_target("target", "");
    /* This returns only when nothing holds its stdout or stderr. */
    struct outcome run = shell("mkfifo go; %s sh -c '(read _ <go; exec ./target spin 300) "
                               "</dev/null >/dev/null 2>&1 &'",
                               ways[_i]);

    assert_contains(run.err, "still running, and only their time so far is here: the log goes on");
    ck_assert_int_eq(shell("flock -n log true").status, 1);
    shell("echo >go");
    assert_cpu(0.3, 0.3);
    assert_lacks(shell("\"$HOTCHARGE\" report log").out, "still running");
}

START_TEST(a_report_file_tells_of_survivors_though_there_is_no_log)
{
    struct outcome run =
        shell("mkfifo go; HOTCHARGE_JITLOG= HOTCHARGE_REPORT=report %s sh -c 'read _ <go &'; "
              "echo >go; cat report",
              _i ? RUN : PRELOAD);

    assert_contains(run.out, "still running, and only their time so far is here\n");
}

START_TEST(a_child_that_has_ended_unwaited_for_leaves_the_log_whole)
{
    build_target("target", "");
    struct outcome run =
        shell("%s sh -c 'true & exec ./target spin 100'; flock -n log \"$HOTCHARGE\" report log",
              ways[_i]);

    assert_contains(run.out, "samples");
    assert_lacks(run.out, "cut short");
    assert_lacks(run.err, "still running");
}

START_TEST(a_program_of_another_word_size_is_announced)
{
    /* The fifth byte of an ELF file is its class. */
    struct outcome run = shell(
        "cp /bin/true other; printf '\\%d' | dd of=other bs=1 seek=4 conv=notrunc; " RUN "./other",
        sizeof(void *) == 8 ? 1 : 2);

    assert_contains(run.err, "./other is built for another word size, so it cannot be profiled");
}

static void skip_unless_programs_can_gain_privileges(void)
{
    struct statvfs mount;

    skip_unless_root();
    if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 0 || statvfs(".", &mount) < 0 ||
        mount.f_flag & ST_NOSUID)
        skip_test("no program can gain privileges here");
}

START_TEST(a_setuid_or_setgid_program_is_announced)
{
    skip_unless_programs_can_gain_privileges();
    shell("cp /bin/true own; cp own uid; cp own gid; chown 65534:65534 uid gid; chmod u+s own uid; "
          "chmod g+s gid");
    assert_contains(shell(RUN "./uid").err, "./uid is setuid, so it cannot be profiled");
    assert_contains(shell(RUN "./gid").err, "./gid is setgid, so it cannot be profiled");
    assert_lacks(shell(RUN "./own").err, "cannot be profiled");
}

START_TEST(a_program_with_capabilities_is_announced_except_to_root)
{
    skip_unless_programs_can_gain_privileges();
    struct vfs_cap_data capabilities = {.magic_etc = VFS_CAP_REVISION_2,
                                        .data[0].permitted = 1 << CAP_KILL};

    /* The build may be where only root can reach it. */
    shell("cp /bin/true capable; mkdir .libs; cp \"$HOTCHARGE\" .; cp \"$LIBHOTCHARGE\" .libs");
    ck_assert_int_eq(
        setxattr("capable", "security.capability", &capabilities, sizeof capabilities, 0), 0);
    assert_lacks(shell(RUN "./capable").err, "cannot be profiled");
    assert_contains(shell("setpriv --reuid 65534 --regid 65534 --clear-groups ./hotcharge run "
                          "--jitlog '' ./capable")
                        .err,
                    "./capable has file capabilities, so it cannot be profiled");
}

START_TEST(a_nested_run_has_a_profile_of_its_own)
{
    build_target("target", "");
    struct outcome run =
        shell(RUN "--jitlog outer env ASAN_OPTIONS=verify_asan_link_order=0 %s ./target spin 200",
              ways[1]);

    assert_contains(run.err, "a nested run");
    assert_cpu(0.2, 0.2);
    ck_assert_double_eq(function_value(report_on("outer"), "spin", "self"), 0);
}

TEST_CASE("trees")
{
    tcase_add_loop_test(tests, the_kernels_count_covers_the_tree, 0, 2 * G_N_ELEMENTS(trees));
    tcase_add_loop_test(tests, a_daemon_is_logged_after_the_report, 0, 2);
    tcase_add_test(tests, a_nested_run_has_a_profile_of_its_own);
    tcase_add_loop_test(tests, a_report_file_tells_of_survivors_though_there_is_no_log, 0, 2);
    tcase_add_loop_test(tests, a_child_that_has_ended_unwaited_for_leaves_the_log_whole, 0, 2);
    tcase_add_test(tests, a_program_of_another_word_size_is_announced);
    tcase_add_test(tests, a_setuid_or_setgid_program_is_announced);
    tcase_add_test(tests, a_program_with_capabilities_is_announced_except_to_root);
}
