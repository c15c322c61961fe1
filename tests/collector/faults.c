/* faults.c - a full ring, killed writers, a stalled disk, a faked clock and a sandbox. */
#include "collector/target.h"
#include "model/profile/load.h"

#include <signal.h>

#define FLOOD RUN "--jitlog log ./flood "
/* More samples than the ring holds, while nothing reads it. */
#define OVERFLOW "stop charge early 100000 0.001 "
#define PID_SANDBOX "unshare -Urpf --mount-proc "
#define STALLED "ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=\"$PWD/stalled_disk.so\" "

static void build_flood(void)
{
    struct outcome build =
        shell("cc -D_GNU_SOURCE -I\"$SOURCE_DIR/src\" -I\"$SOURCE_DIR/include\" -o flood "
              "\"$SOURCE_DIR/tests/collector/flood.c\" \"$LIBHOTCHARGE\" "
              "-Wl,-rpath,\"${LIBHOTCHARGE%%/*}\"");

    ck_assert_msg(build.status == 0, "%s", build.err);
}

static struct hc_profile *load_log(void)
{
    GError *error = NULL;
    struct hc_profile *profile = hc_profile_load((const char *[]){"log", NULL}, NULL, &error);

    ck_assert_msg(profile, "%s", error->message);
    return profile;
}

static guint64 samples_in(const struct hc_profile *profile, const char *name)
{
    guint64 count = 0;

    for (guint i = 0; i < profile->sum.samples->len; i++) {
        const struct hc_sample *sample = &g_array_index(profile->sum.samples, struct hc_sample, i);

        count += g_str_equal(sample->node->object->name, name) ? sample->weight.count : 0;
    }
    return count;
}

static struct hc_profile *profile;

START_TEST(each_sample_is_logged_or_counted_as_lost)
{
    build_flood();
    shell(FLOOD "stop charge burst 3000000 0.001 continue");
    profile = load_log();

    ck_assert_uint_gt(hc_profile_lost(profile), 2900000);
    ck_assert_uint_eq(samples_in(profile, "burst") + hc_profile_lost(profile), 3000000);
}

START_TEST(a_ring_full_of_samples_has_room_for_all_else)
{
    build_flood();
    struct outcome run = shell(FLOOD OVERFLOW "set charge hot 200 100 %s continue charge late 50 1",
                               _i ? "exec" : "fork");
    profile = load_log();

    ck_assert_uint_eq(profile->catalog->processes->len, 2);
    ck_assert_uint_eq(samples_in(profile, "late"), 50);
    assert_contains(
        shell("\"$HOTCHARGE\" report --json log | tr -d ' \\n' | grep -o '\"triggers\":[^]]*'").out,
        "\"hot\"");
    assert_lacks(run.err, "damaged");
    assert_lacks(run.err, "some events");
}

START_TEST(a_process_that_found_no_room_is_sent_again)
{
    build_flood();
    struct outcome run =
        shell(FLOOD "stop resets %s continue charge late 50 1", _i ? "exec" : "fork");
    profile = load_log();

    ck_assert_uint_eq(profile->catalog->processes->len, 2);
    ck_assert_uint_eq(samples_in(profile, "late"), 50);
    assert_contains(run.err, "(1 in all): processes");
    assert_lacks(run.err, "damaged");
}

START_TEST(a_setting_is_sent_again_and_a_lost_trigger_is_counted)
{
    build_flood();
    struct outcome run = shell(FLOOD "stop resets set charge hot 200 100 continue");
    profile = load_log();

    ck_assert_double_eq(profile->sum.settings[HC_HALFLIFE], 1234);
    ck_assert_uint_eq(hc_profile_lost(profile), 200);
    assert_contains(run.err, "(1 in all): changes of settings");
    assert_contains(run.err, "(1 in all): resets");
    assert_contains(run.err, "(1 in all): triggers");
}

START_TEST(a_charge_of_a_day_is_logged_and_is_no_cpu_time)
{
    build_flood();
    shell(FLOOD "charge long 2 86400000 charge longer 1 1e12");
    profile = load_log();

    ck_assert_uint_eq(hc_profile_lost(profile), 0);
    ck_assert_uint_eq(samples_in(profile, "long") + samples_in(profile, "longer"), 3);
    ck_assert_double_eq_tol(profile->sum.sampled.cpu_ns / 1e9, 3 * 86400, 1);
    ck_assert_double_lt(profile->sum.user_ns / 1e9, 1);
}

START_TEST(charges_that_would_overflow_the_total_are_counted_as_lost)
{
    build_flood();
    struct outcome run = shell(FLOOD "charge days 40000 86400000 continue charge days 40000 "
                                     "86400000 continue charge days 40000 86400000");
    profile = load_log();

    assert_contains(run.err, "lost: too much time");
    ck_assert_uint_eq(samples_in(profile, "days") + hc_profile_lost(profile), 120000);
}

START_TEST(killed_writers_leave_their_lanes_in_any_pid_namespace)
{
    if (_i)
        skip_unless_succeeds(PID_SANDBOX "true");
    build_flood();
    struct outcome run =
        shell(RUN "--jitlog log %s./flood abandon charge late 50 1", _i ? PID_SANDBOX : "");
    profile = load_log();

    ck_assert_str_eq(run.out, "0 lanes held\n");
    ck_assert_uint_eq(samples_in(profile, "late"), 50);
}

START_TEST(a_sandbox_with_its_own_pids_and_ipc_lets_the_run_end)
{
    static const char sandbox[] =
        "bwrap --dev-bind / / --proc /proc --unshare-pid --unshare-ipc true";

    skip_unless_succeeds(sandbox);
    shell(RUN "--jitlog log %s", sandbox);
    ck_assert_int_eq(shell("flock -w 10 log true").status, 0);
    profile = load_log();
    ck_assert(profile->sum.ended);
}

START_TEST(a_faked_clock_changes_no_figure)
{
    skip_unless_installed("faketime");
    build_target("target", "");
    shell("ASAN_OPTIONS=verify_asan_link_order=0 faketime %s " RUN "--jitlog log ./target spin 200",
          _i ? "-f '2020-01-01 00:00:00'" : "2020-01-01");
    profile = load_log();

    ck_assert_double_eq_tol((profile->sum.user_ns + profile->sum.system_ns) / 1e9, 0.25, 0.1);
    ck_assert_double_gt(profile->sum.wall_ns / 1e9, 0.19);
    ck_assert_double_lt(profile->sum.wall_ns / 1e9, 60);
}

static void stall_the_log(void)
{
    ck_assert_int_eq(shell("cc -shared -fPIC -o stalled_disk.so "
                           "\"$SOURCE_DIR/tests/collector/stalled_disk.c\" && touch log.stalled")
                         .status,
                     0);
}

static const struct {
    const char *command;
    int signal;
} interrupts[] = {
    {"touch ready", SIGINT},
    {"sh -c 'trap \"exit 0\" TERM; touch ready; while sleep 0.05; do :; done'", SIGTERM},
};

START_TEST(an_interrupt_ends_the_wait_for_a_stalled_log)
{
    stall_the_log();
    struct outcome run =
        shell(STALLED RUN "--jitlog log %s 2>said & " AWAIT(
                  "test -e ready") "sleep 0.5; kill -%d $!; wait $!; status=$?; rm log.stalled; "
                                   "flock log cat said; exit $status",
              interrupts[_i].command, interrupts[_i].signal);

    ck_assert_int_eq(run.status, 0);
    assert_contains(run.out, "the collector has stalled");
    profile = load_log();
    ck_assert(profile->sum.ended);
}

START_TEST(sigterm_ends_a_collector_whose_log_has_stalled)
{
    stall_the_log();
    struct outcome run = shell(STALLED RUN "--jitlog log touch ready & " AWAIT(
        "test -e ready") "sleep 0.5; kill $(cat /proc/$!/task/$!/children); wait $!");

    assert_contains(run.err, "the collector was killed");
}

START_TEST(sigterm_shortens_a_preloaded_programs_wait_for_its_report)
{
    build_flood();
    gint64 start_us = g_get_monotonic_time();
    shell("HOTCHARGE_JITLOG=log ./flood stall & " AWAIT(
        "test -e ready") "sleep 0.3; kill $!; wait $!");

    /* Left alone, it waits for 10 s. */
    ck_assert_int_lt(g_get_monotonic_time() - start_us, 9 * G_USEC_PER_SEC);
    ck_assert_int_eq(shell("flock -w 10 log true").status, 0);
    profile = load_log();
    ck_assert(profile->sum.ended);
}

TEST_CASE("faults")
{
    tcase_add_test(tests, each_sample_is_logged_or_counted_as_lost);
    tcase_add_loop_test(tests, a_ring_full_of_samples_has_room_for_all_else, 0, 2);
    tcase_add_loop_test(tests, a_process_that_found_no_room_is_sent_again, 0, 2);
    tcase_add_test(tests, a_setting_is_sent_again_and_a_lost_trigger_is_counted);
    tcase_add_test(tests, a_charge_of_a_day_is_logged_and_is_no_cpu_time);
    tcase_add_test(tests, charges_that_would_overflow_the_total_are_counted_as_lost);
    tcase_add_loop_test(tests, killed_writers_leave_their_lanes_in_any_pid_namespace, 0, 2);
    tcase_add_test(tests, a_sandbox_with_its_own_pids_and_ipc_lets_the_run_end);
    tcase_add_loop_test(tests, a_faked_clock_changes_no_figure, 0, 2);
    tcase_add_loop_test(tests, an_interrupt_ends_the_wait_for_a_stalled_log, 0,
                        G_N_ELEMENTS(interrupts));
    tcase_add_test(tests, sigterm_ends_a_collector_whose_log_has_stalled);
    tcase_add_test(tests, sigterm_shortens_a_preloaded_programs_wait_for_its_report);
}
