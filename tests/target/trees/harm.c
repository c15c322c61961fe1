/* harm.c - hosts that the mere presence of a library could stop: they run as they do alone. */
#include "target/trees/harness.h"

#define AS_A_USER "unshare -U prlimit --memlock=8388608 "

static const char *const lockers[] = {"lock-all", "lock-current", "lock-by-number",
                                      "lock-too-much"};

START_TEST(a_host_keeps_its_limit_on_locked_memory)
{
    g_autofree char *command = g_strconcat(AS_A_USER "./host ", lockers[_i], NULL);

    if (shell(AS_A_USER "true").status != 0)
        skip_test("no user namespaces, or a hard limit on locked memory below 8 MB");
    ck_assert_double_ge(self_seconds(profile_unharmed("", command), "work"), WORK_SECONDS / 2);
}

START_TEST(a_host_may_call_the_api_under_a_lock_that_its_fork_handlers_take)
{
    ck_assert_int_eq(
        shell("timeout -s KILL 20 \"$BUILD_DIR/tests/target/trees/fork-guard\" \"$LIBHOTCHARGE\"")
            .status,
        0);
}

static void build_with_musl(void)
{
    if (shell("command -v musl-gcc").status != 0)
        skip_test("no musl-gcc");
    ck_assert_int_eq(shell("echo 'int main(int c, char **v) { return puts(\"musl\") < 0 || "
                           "fflush(0) || (c > 1 && execv(v[1], v + 1)); }' | "
                           "musl-gcc -include stdio.h -include unistd.h -x c - -o musl")
                         .status,
                     0);
}

START_TEST(a_musl_command_runs_and_is_profiled_or_named)
{
    build_with_musl();

    struct outcome run = shell(RUN "./musl");
    ck_assert_int_eq(run.status, 0);
    ck_assert_str_eq(run.out, "musl\n");
    /* Where perf events are allowed, it is sampled from outside. */
    bool can_be_sampled = !strstr(run.err, "it could be sampled from outside, but");
    assert_contains(run.err, can_be_sampled ? "hotcharge: ./musl, " : "./musl is linked with musl");
    ck_assert(can_be_sampled == !strstr(run.err, "cannot be profiled"));
}

static const char *const launchers[] = {RUN "--jitlog log ", LOGGED};

START_TEST(a_musl_child_runs_and_its_glibc_child_is_profiled)
{
    build_with_musl();

    struct outcome run = shell("%s sh -c './musl ./host work; exit $?'", launchers[_i]);
    ck_assert_msg(run.status == 0, "%.2000s", run.err);
    ck_assert_str_eq(run.out, "musl\nok\n");
    assert_work(report_when_complete("log"), 1);
}

START_TEST(a_makefile_may_pass_on_the_preload_list)
{
    struct outcome run =
        shell("echo 'all: ; @LD_PRELOAD=\"$(LD_PRELOAD)\" ./host work' >Makefile; " RUN
              "--jitlog log env MAKEFLAGS= make -s");

    ck_assert_msg(run.status == 0 && !strstr(run.err, "cannot be preloaded"), "%.2000s", run.err);
    assert_work(report_when_complete("log"), 1);
}

TEST_CASE("harm")
{
    tcase_add_checked_fixture(tests, link_host, NULL);
    tcase_add_loop_test(tests, a_host_keeps_its_limit_on_locked_memory, 0, G_N_ELEMENTS(lockers));
    tcase_add_test(tests, a_host_may_call_the_api_under_a_lock_that_its_fork_handlers_take);
    tcase_add_test(tests, a_makefile_may_pass_on_the_preload_list);
    tcase_add_test(tests, a_musl_command_runs_and_is_profiled_or_named);
    tcase_add_loop_test(tests, a_musl_child_runs_and_its_glibc_child_is_profiled, 0,
                        G_N_ELEMENTS(launchers));
}
