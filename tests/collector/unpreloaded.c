/* unpreloaded.c - under `run`, what the library cannot reach is sampled from outside, and once. */
#include "collector/target.h"
#include "support/seccomp.h"

#include <errno.h>
#include <sys/syscall.h>

#define BUILD_RELAY "cc -O2 \"$SOURCE_DIR/tests/collector/relay.c\" "
#define BUILD_GO                                                                                   \
    "cp \"$SOURCE_DIR/tests/collector/symbols/programs/\"*.go . && HOME=$PWD GOFLAGS= "            \
    "GOCACHE=${TEST_GO_CACHE:-$PWD/cache} ${TEST_GO:-go} build -o program "

static void build(const char *command)
{
    struct outcome built = shell("%s", command);

    ck_assert_msg(built.status == 0, "%.2000s", built.err);
}

static void build_relays(void)
{
    build(BUILD_RELAY "-c && cc -o dynamic relay.o && cc -static -o static relay.o");
}

static json_t *profile(const char *arguments)
{
    skip_unless_perf_is_allowed();

    struct outcome run = shell(RUN "--jitlog log %s", arguments);
    ck_assert_msg(run.status == 0, "%.2000s", run.err);
    assert_lacks(run.err, "be profiled");
    shell("flock log true");

    json_t *report = report_on("log");
    ck_assert_double_eq(number_at(report, "lost"), 0);
    return report;
}

static void assert_whole(const json_t *report)
{
    ck_assert_double_le(number_at(json_object_get(report, "stacks"), "cut"),
                        0.01 * number_at(report, "samples"));
}

static void assert_shares(const json_t *report, const char *prefix, const char *caller)
{
    const char *const names[] = {"heavy", "medium", "light"};
    const double shares[] = {0.6, 0.3, 0.1};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *name = g_strconcat(prefix, names[i], NULL);

        ck_assert_double_eq_tol(function_value(report, name, "self"), shares[i], 0.09);
    }
    ck_assert_double_gt(function_value(report, caller, "total"), 0.85);
    assert_whole(report);
}

START_TEST(a_static_program_has_its_shares_and_whole_stacks)
{
    build_relays();
    assert_shares(profile("--hz 2000 ./static 400"), "", "main");
}

/* The second has cgo, and so is preloaded. The last has a loader, but no libc. */
static const char *const go_builds[] = {"-ldflags '-s -w'", "-ldflags '-s -w -linkmode=external'",
                                        "", "-ldflags '-s -w' -buildmode=pie"};

START_TEST(a_go_program_has_its_shares_and_whole_stacks)
{
    g_autofree char *command = g_strdup_printf(BUILD_GO "%s shares.go", go_builds[_i]);

    skip_unless_installed("go");
    build(command);
    assert_shares(profile("--hz 2000 ./program"), "main.", "main.inner");
}

START_TEST(the_go_runtimes_own_work_has_whole_stacks)
{
    g_autofree char *command = g_strdup_printf(BUILD_GO "%s shares.go", go_builds[_i]);

    skip_unless_installed("go");
    build(command);

    json_t *report = profile("--hz 2000 ./program garbage");
    ck_assert_double_gt(function_value(report, "runtime.systemstack", "total"), 0.02);
    ck_assert_double_gt(function_value(report, "main.litter", "total"), 0.02);
    assert_whole(report);
}

/* Preloaded, then from outside. */
START_TEST(go_stacks_go_on_past_c_the_clock_and_large_frames)
{
    skip_unless_installed("go");
    build(_i ? BUILD_GO "-ldflags '-extldflags -static' far_callers.go"
             : BUILD_GO "far_callers.go");

    json_t *report = profile("--hz 2000 ./program");
    ck_assert_double_gt(function_value(report, "main.callC", "total"), 0.1);
    ck_assert_double_gt(function_value(report, "main.readClock", "total"), 0.05);
    ck_assert_double_gt(function_value(report, "main.useLargeFrame", "total"), 0.1);
    ck_assert_double_gt(function_value(report, "main.repeat", "total"), 0.85);
}

/* In seconds. What only the search finds is seen late. */
static const struct {
    const char *command;
    double least_sampled;
} relays[] = {
    {"./dynamic 100 exec ./static 100 exec ./dynamic 100", 0.25},
    {"./static 100 spawn ./dynamic 100 spawn ./static 100", 0.25},
    {"./dynamic 0 spawn ./static 300", 0.25},
    {"sh -c 'env -i ./dynamic 300; :'", 0.25},
    {"sh -c '(./static 300 &) | cat'", 0.25},
    {"sh -c 'for _ in $(seq 10); do ./static 30; done'", 0.22},
    {"./dynamic 50 raw ./static 350", 0.2},
    {"./dynamic 50 raw-child ./static 350", 0.2},
};

START_TEST(time_is_sampled_once_however_programs_follow_each_other)
{
    build_relays();

    json_t *report = profile(relays[_i].command);
    ck_assert_double_ge(number_at(report, "sampled_seconds"), relays[_i].least_sampled);
    ck_assert_double_le(number_at(report, "sampled_seconds"),
                        number_at(report, "cpu_seconds") + 0.04);
}

START_TEST(a_preloaded_tree_gets_no_perf_event)
{
    struct outcome run = shell(RUN "--jitlog '' sh -c 'for _ in $(seq 50); do /bin/true; done; "
                                   "sleep 0.2; for each in $(pgrep -P $PPID); do "
                                   "ls -l /proc/$each/fd; done'");

    assert_contains(run.out, "signalfd"); /* so the collector's descriptors are among these */
    assert_lacks(run.out, "perf_event");
}

START_TEST(where_perf_is_denied_the_note_says_what_would_allow_it)
{
    build_relays();
    ck_assert(refuse_call(SYS_perf_event_open, EPERM));

    struct outcome run = shell("echo '#! ./static 1' >script; chmod +x script; " RUN "./script");
    assert_contains(run.err, "./static is statically linked, so it cannot be profiled");
    assert_contains(run.err, "CAP_PERFMON");
    ck_assert_int_eq(occurrences(run.err, "a program could not be profiled"), 1);

    run = shell(RUN "--jitlog log env -i ./dynamic 200");
    assert_contains(run.err, "dynamic was started without LD_PRELOAD, and perf events are denied");
    ck_assert_double_gt(number_at(report_on("log"), "unseen_seconds"), 0.15);
}

TEST_CASE("unpreloaded")
{
    tcase_add_test(tests, a_static_program_has_its_shares_and_whole_stacks);
    tcase_add_loop_test(tests, a_go_program_has_its_shares_and_whole_stacks, 0,
                        G_N_ELEMENTS(go_builds));
    tcase_add_loop_test(tests, the_go_runtimes_own_work_has_whole_stacks, 0, 2);
    tcase_add_loop_test(tests, go_stacks_go_on_past_c_the_clock_and_large_frames, 0, 2);
    tcase_add_loop_test(tests, time_is_sampled_once_however_programs_follow_each_other, 0,
                        G_N_ELEMENTS(relays));
    tcase_add_test(tests, a_preloaded_tree_gets_no_perf_event);
    tcase_add_test(tests, where_perf_is_denied_the_note_says_what_would_allow_it);
}
