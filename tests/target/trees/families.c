/* families.c - a tree of processes behaves as it does bare, and gets one log and one report. */
#include "target/trees/harness.h"

static const struct {
    const char *settings;
    const char *command;
    int works;
} families[] = {
    {"", "./host fork-among-threads", 1},
    {FAST " LOCK_FOR_FORK=1", "./host fork-with-callback", 1},
    {"", "./host fork-from-signals", 1},
    {FAST, "./host fork-from-signals", 1},
    {FAST, "./host fork-unannounced", 1},
    {"", "./host fork-without-handlers", 1},
    {FAST, "./host vfork", 1},
    {"", "./host posix-spawn", 1},
    {"", "./host popen", 1},
    {"", "./host exec-first-environment", 1},
    {"", "./host spawn-first-environment", 1},
    {"", "./host clearenv", 1},
    {"", "./host daemon", 1},
    {"", "./host wait-for-any", 1},
    {FAST, "env nice env sh -c 'exec ./host work'", 1},
    {"", "sh -c 'env -u HOTCHARGE_CHANNEL sh -c \"./host work\"; ./host work'", 2},
    {"", "bash -c './host work | cat; echo $(./host daemon) $(./host work)'", 3},
    {"", "env -u MAKEFLAGS make -s -j2 -f /dev/null --eval 'a b:; @./host work' a b", 2},
};

START_TEST(a_tree_has_one_profile)
{
    assert_one_profile(families[_i].settings, families[_i].command, families[_i].works);
}

START_TEST(each_process_is_named)
{
    json_t *report = assert_one_profile("", "sh -c './host work | cat'", 1);
    g_autofree char *processes = json_dumps(json_object_get(report, "processes"), 0);

    assert_contains(processes, "\"command\": \"./host work\"");
    assert_contains(processes, "\"command\": \"cat\"");
    assert_contains(processes, "\"name\": \"host\"");
}

static const char *const inheritances[] = {
    "./host as-subreaper " LOGGED "./host subreaper",
    "env --ignore-signal=CHLD " LOGGED "./host wait-for-any",
    "env --block-signal " LOGGED "./host wait-for-any",
};

START_TEST(the_collector_is_no_child_of_the_host)
{
    ck_assert_str_eq(shell("timeout -s KILL 20 %s", inheritances[_i]).out, "ok\nok\n");
    assert_work(report_when_complete("log"), 1);
}

START_TEST(a_descendant_that_names_another_log_gets_it)
{
    shell(LOGGED
          "sh -c './host work; env -u HOTCHARGE_CHANNEL HOTCHARGE_JITLOG=other ./host work'");
    assert_work(report_when_complete("log"), 1);
    assert_work(report_when_complete("other"), 1);
}

START_TEST(a_stale_channel_is_named_once_and_the_log_is_kept)
{
    shell(LOGGED "sh -c './host work; echo $HOTCHARGE_CHANNEL >address'");
    shell(AWAIT("! grep -q \" $(cut -d: -f1 address) \" /proc/sysvipc/shm") "cp log finished");
    assert_unharmed_and_told("HOTCHARGE_CHANNEL=$(cat address) " LOGGED
                             "sh -c 'env true; env true'",
                             "HOTCHARGE_CHANNEL names a run that is over");
    ck_assert_int_eq(shell("cmp log finished").status, 0);
}

START_TEST(process_1_is_sent_to_hotcharge_run)
{
    skip_unless_succeeds("unshare -Urpf --mount-proc true");
    assert_unharmed_and_told("unshare -Urpf " LOGGED "./host wait-for-any", "hotcharge: ");
    assert_unharmed_and_told("unshare -Urp " LOGGED "./host wait-for-any", "hotcharge: ");
    shell("unshare -Urpf --mount-proc " RUN "--jitlog log ./host wait-for-any");
    assert_work(report_when_complete("log"), 1);
}

TEST_CASE("families")
{
    tcase_add_checked_fixture(tests, link_host, NULL);
    tcase_add_loop_test(tests, a_tree_has_one_profile, 0, G_N_ELEMENTS(families));
    tcase_add_test(tests, each_process_is_named);
    tcase_add_loop_test(tests, the_collector_is_no_child_of_the_host, 0,
                        G_N_ELEMENTS(inheritances));
    tcase_add_test(tests, a_descendant_that_names_another_log_gets_it);
    tcase_add_test(tests, a_stale_channel_is_named_once_and_the_log_is_kept);
    tcase_add_test(tests, process_1_is_sent_to_hotcharge_run);
}
