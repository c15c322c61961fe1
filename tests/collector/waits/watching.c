/* watching.c - the waits of real programs, as their logs have them. */
#include "collector/target.h"
#include "collector/waits/thread_files.h"
#include "model/profile/load.h"
#include "stacks/arch/arch.h"
#include "stacks/python/python.h"

#include <math.h>
#include <unistd.h>

#define HERE "\"$SOURCE_DIR\"/tests/collector/waits/"

enum { ANY_SLEEP = -1 };

static void build_waiter(const char *flags)
{
    struct outcome build =
        shell("cc -g -D_GNU_SOURCE -I\"$SOURCE_DIR/tests\" %s -o waiter " HERE "waiter.c", flags);

    ck_assert_msg(build.status == 0, "%s", build.err);
}

static const struct hc_profile *load(const char *path)
{
    static struct hc_profile *profile;

    hc_profile_free(profile);
    profile = hc_profile_load((const char *[]){path, NULL}, NULL, NULL);
    ck_assert_ptr_nonnull(profile);
    return profile;
}

static const struct hc_profile *profile_of(const char *command)
{
    struct outcome run = shell("export HOTCHARGE_JITLOG=log; %s >out && flock log true", command);

    ck_assert_msg(run.status == 0, "%s%s", run.err, shell("cat out").out);
    return load("log");
}

/* Its stack is written "outermost;...;innermost;", after "[cut];" if it was. */
static bool has_stack(const struct hc_wait *wait, const char *pattern)
{
    g_autoptr(GString) stack = g_string_new("");
    bool is_cut = wait->node->end != HC_STACK_WHOLE;

    for (const struct hc_node *node = wait->node; node; node = node->parent)
        g_string_prepend(g_string_prepend_c(stack, ';'), node->object->name);
    if (is_cut)
        g_string_prepend(stack, "[cut];");
    return g_regex_match_simple(pattern, stack->str, 0, 0);
}

static double seconds_in(const struct hc_profile *profile, int kind, const char *pattern)
{
    double seconds = 0;

    for (guint i = 0; i < profile->sum.waits->len; i++) {
        const struct hc_wait *wait = hc_wait_at(profile->sum.waits, i);

        if ((kind == ANY_SLEEP ? wait->kind != HC_WAIT_CPU : (int)wait->kind == kind) &&
            has_stack(wait, pattern))
            seconds += (double)wait->ns / 1e9;
    }
    return seconds;
}

static void skip_unless_stacks_can_be_read(void)
{
    if (!HC_HAS_DECODER)
        skip_test("a processor whose sleeping threads can be walked");
    if (geteuid() != 0)
        skip_unless_succeeds("! grep -qs '[23]' /proc/sys/kernel/yama/ptrace_scope");
}

static const char *const builds[] = {"-O0", "-O2", "-O2 -fno-omit-frame-pointer", "-O2 -static"};

static void build_walkable_waiter(const char *flags)
{
    skip_unless_stacks_can_be_read();
    if (strstr(flags, "-static"))
        skip_unless_perf_is_allowed();
    build_waiter(flags);
}

START_TEST(known_waits_go_to_their_callers_through_litter)
{
    static const struct {
        enum hc_wait_kind kind;
        const char *stack;
    } known[] = {
        {HC_WAIT_SLEEP, "^_start;.*main;.*known;calls_sleep;in_sleep;"},
        {HC_WAIT_NETWORK, "^[^[].*;calls_epoll;in_epoll;"},
        {HC_WAIT_LOCK, "^[^[].*;calls_mutex;in_mutex;"},
        {HC_WAIT_CHILD, "^[^[].*;calls_wait;in_wait;"},
        {HC_WAIT_SLEEP, "^[^[].*;calls_alloca;in_alloca;"},
    };

    build_walkable_waiter(builds[_i]);

    const struct hc_profile *profile = profile_of(RUN "./waiter known");
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        double seconds = seconds_in(profile, (int)known[i].kind, known[i].stack);

        ck_assert_msg(fabs(seconds - 0.3) < 0.1, "%.3f s in %s", seconds, known[i].stack);
    }
    ck_assert_double_eq(seconds_in(profile, ANY_SLEEP, "stale"), 0);
}

START_TEST(a_stale_call_to_the_same_function_is_not_believed)
{
    build_walkable_waiter(builds[_i]);

    const struct hc_profile *profile = profile_of(RUN "./waiter misleading");
    ck_assert_double_eq_tol(seconds_in(profile, HC_WAIT_SLEEP, "(cut.|misleading);twice;"), 0.3,
                            0.1);
    ck_assert_double_eq(seconds_in(profile, ANY_SLEEP, "earlier_caller"), 0);
}

static double waits_of_thread(const struct hc_profile *profile, guint32 tid)
{
    const struct hc_thread *thread = NULL;
    double seconds = 0;

    for (guint i = 0; i < profile->sum.waits->len; i++) {
        const struct hc_wait *wait = hc_wait_at(profile->sum.waits, i);

        if (wait->thread->tid == tid) {
            thread = wait->thread;
            seconds += (double)wait->ns / 1e9;
        }
    }
    for (guint i = 0; i < profile->sum.samples->len; i++) {
        const struct hc_thread *sampled = hc_window_sample(&profile->sum, i)->thread;

        ck_assert(sampled->tid != tid || sampled == thread);
    }
    return seconds;
}

START_TEST(cpu_and_waits_add_up_to_each_threads_life)
{
    build_waiter("-O2");

    const struct hc_profile *profile = profile_of(RUN "./waiter mixed");
    char *next = (char *)shell("cat out").out;
    for (int i = 0; i < 3; i++) {
        guint32 tid = strtoul(next, &next, 10);
        double wall = strtod(next, &next);
        double cpu = strtod(next, &next);

        ck_assert_double_eq_tol((cpu + waits_of_thread(profile, tid)) / wall, 1, 0.03);
    }
}

START_TEST(a_move_in_a_calm_crowd_is_seen)
{
    build_walkable_waiter("-O2");

    const struct hc_profile *profile = profile_of(RUN "./waiter calm");
    ck_assert_double_eq_tol(seconds_in(profile, HC_WAIT_SLEEP, "in_sleep"), 0.3, 0.15);
    ck_assert_double_eq_tol(seconds_in(profile, HC_WAIT_NETWORK, "in_epoll"), 0.3, 0.15);
    ck_assert_double_eq_tol(seconds_in(profile, HC_WAIT_LOCK, "await_work") / 50, 1.7, 0.2);
}

START_TEST(pythons_frames_are_read)
{
    skip_unless_stacks_can_be_read();

    const struct hc_profile *profile = profile_of(RUN PYTHON " " HERE "waiter.py");
    ck_assert_double_eq_tol(seconds_in(profile, HC_WAIT_SLEEP, "^_start;.*<module>;.*main;.*nap;"),
                            0.5, 0.1);
    ck_assert_double_eq_tol(seconds_in(profile, HC_WAIT_NETWORK, "Thread.run;.*read_pipe;"), 0.5,
                            0.1);
}

START_TEST(a_denial_leaves_totals_and_the_reason)
{
    build_waiter("-O2");

    const struct hc_profile *profile =
        profile_of(geteuid() == 0 ? "setpriv --bounding-set -sys_ptrace " RUN "./waiter hidden"
                                  : RUN "./waiter hidden");
    ck_assert_double_eq_tol(seconds_in(profile, ANY_SLEEP, "^.no stack.;$"), 0.3, 0.1);
    ck_assert(hc_notes_have(&profile->sum.notes, HC_KEY_WAITS_DENIED));
    assert_contains(shell("\"$HOTCHARGE\" report --time wait log").out, "CAP_SYS_PTRACE");
}

START_TEST(threads_too_brief_for_the_looks_are_owned_up_to)
{
    build_waiter("-O2");
    assert_contains(shell(RUN "./waiter brief").err, "some waits are missing: threads come and go");
    assert_lacks(shell(RUN "./waiter known").err, "some waits are missing");
}

/* The kernel may have no Yama, so this looks at what it is asked. */
START_TEST(each_process_names_its_reader_to_yama)
{
    static const char format[] =
        "strace -f -qq -e trace=prctl -e signal=none -o calls " RUN "%s sh -c 'sleep 0; (:); :' && "
        "awk '/PR_SET_PTRACER/ { print $1 }' calls | sort -u";

    skip_unless_installed("strace");
    ck_assert_int_eq(occurrences(shell(format, "").out, "\n"), 3);
    ck_assert_str_eq(shell(format, "--waits 0").out, "");
}

START_TEST(the_report_puts_the_busy_thread_above_idle_workers)
{
    build_walkable_waiter("-O2");

    const char *report = shell(RUN "./waiter pool").err;
    ck_assert_msg(
        g_regex_match_simple("waited .*\n.* sleep +in_sleep .*\n(.*\n)*.*50 idle", report, 0, 0),
        "%s", report);
}

static const struct {
    const char *command;
    double seconds;
} spans[] = {
    {PRELOAD "sleep 0.2", 0},
    {RUN "--waits 0 sleep 0.2", 0},
    {RUN "--paused sleep 0.2", 0},
    {"HOTCHARGE_WAITS=50 " PRELOAD "sleep 0.4", 0.4},
    {RUN "--duration 0.3 sleep 0.6", 0.3},
    {RUN "bash -c 'read -t 0.3 <> <(:); exec sleep 0.3'", 0.6},
    {RUN "sh -c 'for i in $(seq 10); do sleep 0.03; done'", 0.6}, /* the shell waits too */
};

START_TEST(waits_count_only_while_they_are_wanted)
{
    const struct hc_profile *profile = profile_of(spans[_i].command);
    double slept = seconds_in(profile, ANY_SLEEP, "");

    if (spans[_i].seconds == 0)
        ck_assert_uint_eq(profile->sum.waited_ns, 0);
    ck_assert_double_gt((double)profile->sum.waited_ns / 1e9, spans[_i].seconds - 0.1);
    ck_assert_double_lt(slept, (double)profile->sum.wall_ns / 1e9 * (_i == 6 ? 2 : 1) + 0.05);
}

START_TEST(each_rotated_log_has_its_own_part)
{
    ck_assert_int_eq(shell(RUN "--rotate 0.4 --jitlog 'part-%%t' sleep 1.3").status, 0);
    ck_assert_int_eq(shell("mv \"$(ls -tr part-* | sed -n 2p)\" second").status, 0);

    const struct hc_profile *profile = load("second");
    ck_assert_double_eq_tol(seconds_in(profile, ANY_SLEEP, ""), (double)profile->sum.wall_ns / 1e9,
                            0.1);
}

/* By zeros, every thread would seem to have slept all along. */
START_TEST(a_schedstat_of_zeros_is_not_believed)
{
    shell("echo 0 0 0 >zeros; echo 0 0 1 >first_turn");
    ck_assert(!hc_schedstat_is_kept("zeros") && !hc_schedstat_is_kept("absent"));
    ck_assert(hc_schedstat_is_kept("first_turn"));
}

TEST_CASE("watching")
{
    tcase_add_loop_test(tests, known_waits_go_to_their_callers_through_litter, 0,
                        G_N_ELEMENTS(builds));
    tcase_add_loop_test(tests, a_stale_call_to_the_same_function_is_not_believed, 0,
                        G_N_ELEMENTS(builds));
    tcase_add_test(tests, cpu_and_waits_add_up_to_each_threads_life);
    tcase_add_test(tests, a_move_in_a_calm_crowd_is_seen);
    tcase_add_test(tests, pythons_frames_are_read);
    tcase_add_test(tests, a_denial_leaves_totals_and_the_reason);
    tcase_add_test(tests, threads_too_brief_for_the_looks_are_owned_up_to);
    tcase_add_test(tests, each_process_names_its_reader_to_yama);
    tcase_add_test(tests, the_report_puts_the_busy_thread_above_idle_workers);
    tcase_add_loop_test(tests, waits_count_only_while_they_are_wanted, 0, G_N_ELEMENTS(spans));
    tcase_add_test(tests, each_rotated_log_has_its_own_part);
    tcase_add_test(tests, a_schedstat_of_zeros_is_not_believed);
}
