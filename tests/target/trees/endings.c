/* endings.c - the profile survives any end of the host, and the host any end of the collector. */
#include "target/trees/harness.h"

/* Sets $collector, by this run's own address. It is empty once that process has ended. */
#define FIND_COLLECTOR "collector=$(pgrep -f \"hotcharge collect $(cat address)\\$\"); "
#define NOTE_ADDRESS "sh -c 'echo $HOTCHARGE_CHANNEL >address; exec \"$@\"' - "

static const char *const endings[] = {
    "./host exit",        "./host _exit",         "./host quick-exit",   "./host second-thread",
    "./host two-threads", "./host among-threads", "./host close-stderr", "./host abort",
    "./host crash",       "./host sigterm",       "./host sigkill",
};
enum { ORDERLY_ENDINGS = 7 }; /* the first so many */

START_TEST(the_profile_survives)
{
    assert_one_profile(_i % 2 ? FAST : "", endings[_i], 1);
}

START_TEST(the_report_is_out_before_the_host_is_seen_to_end)
{
    assert_contains(shell(LOGGED "%s 2>report; cat report", endings[_i]).out, " work ");
}

START_TEST(the_log_needs_no_standard_descriptors)
{
    ck_assert_int_eq(shell(LOGGED "./host exit <&- >&- 2>&-").status, 3);
    assert_work(report_when_complete("log"), 1);
}

static const struct {
    const char *signal;
    const char *host;
} mishaps[] = {
    {"KILL", "when-told"},
    {"STOP", "before-thread-wakes"},
    {"STOP", "before-alarm"},
};

START_TEST(a_lost_collector_does_no_harm)
{
    skip_unless_installed("pgrep");
    struct outcome run =
        shell("mkfifo go; " LOGGED NOTE_ADDRESS
              "./host %s <go >out & exec 3>go; " AWAIT("grep -q waiting out") FIND_COLLECTOR
              "kill -%s $collector && echo >&3 && wait $!; echo $?; kill -CONT $collector; cat out",
              mishaps[_i].host, mishaps[_i].signal);

    ck_assert_str_eq(run.out, "0\nwaiting\nok\n");
}

#define LIST_SEGMENT "awk -v id=$(cut -d: -f1 address) '$2 == id' /proc/sysvipc/shm"
#define FIND_REMAINS FIND_COLLECTOR "remains=$collector$(" LIST_SEGMENT "); "

START_TEST(nothing_is_left_behind)
{
    skip_unless_installed("pgrep");
    shell("TMPDIR=$PWD " PRELOAD NOTE_ADDRESS "./host %s", _i ? "sigkill" : "daemon");
    struct outcome left = shell(AWAIT(FIND_REMAINS "test -z \"$remains\"") "echo $remains *");

    ck_assert_str_eq(left.out, "address host\n");
}

TEST_CASE("endings")
{
    tcase_add_checked_fixture(tests, link_host, NULL);
    tcase_add_loop_test(tests, the_profile_survives, 0, G_N_ELEMENTS(endings));
    tcase_add_loop_test(tests, the_report_is_out_before_the_host_is_seen_to_end, 0,
                        ORDERLY_ENDINGS);
    tcase_add_test(tests, the_log_needs_no_standard_descriptors);
    tcase_add_loop_test(tests, a_lost_collector_does_no_harm, 0, G_N_ELEMENTS(mishaps));
    tcase_add_loop_test(tests, nothing_is_left_behind, 0, 2);
}
