/* attach.c - hotcharge attach, and the viewers that attach by themselves. */
#include "support/support.h"

#include <errno.h>
#include <stdbool.h>
#include <unistd.h>

#define AS_NOBODY "setpriv --reuid 65534 --regid 65534 --clear-groups "
#define AWAIT_LOG "until [ -s hotcharge.jitlog ] || ! kill -0 $!; do sleep 0.01; done; "

/* Runs `commands` once `target` is ready as $pid. Another user can run both copies. */
static struct outcome beside(const char *target, const char *commands)
{
    skip_unless_perf_is_allowed();
    return shell("chmod 777 . && cp \"$HOTCHARGE\" hotcharge && "
                 "cp \"$BUILD_DIR/tests/cli/attached\" target || exit; "
                 "%s >said & pid=$!; until [ -e ready ]; do sleep 0.01; done; %s; status=$?; "
                 "touch go stop; wait; exit $status",
                 target, commands);
}

static json_t *report_of_log(const char *flags)
{
    return shell_json("\"$HOTCHARGE\" report --json %s hotcharge.jitlog", flags);
}

/* Lets the target go on once the log has begun, and returns the report at its end. */
static const char *profile(const char *target, const char *attach)
{
    g_autofree char *commands = g_strdup_printf("%s $pid & " AWAIT_LOG "touch go; wait $!", attach);
    struct outcome outcome = beside(target, commands);

    ck_assert_msg(outcome.status == 0, "%s", outcome.err);
    assert_contains(shell("cat said").out, "ok\n");
    return outcome.err;
}

/* A perf clock also counts time that a virtual machine's host takes away. */
#define assert_seconds(report, function, expected)                                                 \
    ck_assert_double_eq_tol(function_value(report, function, "total") *                            \
                                number_at(report, "cpu_seconds"),                                  \
                            expected, 0.02 + 0.25 * (expected))

START_TEST(a_known_split_is_found_and_the_past_is_left_out)
{
    assert_contains(profile("./target split", "./hotcharge attach"), "hotcharge: ./target split,");

    json_t *report = report_of_log("");
    ck_assert_double_eq_tol(number_at(report, "cpu_seconds"), 0.4, 0.05);
    assert_seconds(report, "heavy", 0.24);
    assert_seconds(report, "medium", 0.12);
    assert_seconds(report, "light", 0.04);
    ck_assert_double_eq(function_value(report, "before", "total"), 0);
    ck_assert_double_eq(number_at(json_object_get(report, "stacks"), "broken"), 0);
    ck_assert_double_eq(number_at(report, "lost"), 0);
}

START_TEST(threads_children_libraries_and_execs_are_followed)
{
    shell("printf '#include \"support/target.h\"\\nBURNER(plugged)' | "
          "cc -O2 -shared -fPIC -I\"$SOURCE_DIR/tests\" -xc - -o plugin.so");
    profile("./target family", "./hotcharge attach");

    json_t *report = report_of_log("");
    ck_assert_double_eq_tol(number_at(report, "cpu_seconds"), 0.4, 0.07);
    assert_seconds(report, "medium", 0.1);
    assert_seconds(report, "work_in_thread", 0.1);
    assert_seconds(report, "plugged", 0.1);
    assert_seconds(report, "light", 0.1);
    assert_contains(shell("./hotcharge report --by thread hotcharge.jitlog").out, "latecomer");
    assert_contains(shell("./hotcharge report --by process hotcharge.jitlog").out, "after_exec");
}

START_TEST(an_ordinary_user_follows_hundreds_of_threads_with_no_memory_to_lock)
{
    skip_unless_root();
    assert_lacks(profile(AS_NOBODY "./target crowd",
                         "ulimit -l 0; ulimit -Sn 64; " AS_NOBODY "./hotcharge attach"),
                 "could not be sampled");
    assert_seconds(report_of_log(""), "heavy", 0.2);
}

START_TEST(threads_past_the_limit_on_descriptors_are_counted)
{
    const char *report = profile("./target crowd", "ulimit -n 256; ./hotcharge attach");

    assert_contains(report, "some threads could not be sampled");
    assert_contains(report, "ulimit -Hn");
}

START_TEST(system_time_goes_to_its_caller_for_root)
{
    skip_unless_root();
    assert_lacks(profile("./target in_kernel", "./hotcharge attach"), "time was not sampled");
    assert_seconds(report_of_log(""), "read_zeros", 0.2);
}

START_TEST(system_time_that_is_denied_is_said_to_be_unseen)
{
    skip_unless_root();
    skip_unless_succeeds("[ $(cat /proc/sys/kernel/perf_event_paranoid) = 2 ]");

    const char *report = profile(AS_NOBODY "./target in_kernel", AS_NOBODY "./hotcharge attach");
    assert_contains(report, "system time was not sampled");
    assert_contains(report, "the likely cause is system time");
    ck_assert_double_gt(number_at(report_of_log(""), "unseen_seconds"), 0.12);
}

START_TEST(a_stack_beyond_the_copy_is_cut_and_explained)
{
    const char *report = profile("./target deep", "./hotcharge attach");

    assert_contains(report, "where the kernel's copy ends");
    assert_lacks(report, "wrong unwind data");
    assert_seconds(report_of_log(""), "heavy", 0.1);
}

/* It stays on one processor, whose buffer tells of the loss as well. */
START_TEST(samples_that_find_no_room_are_counted)
{
    struct outcome outcome =
        beside("taskset -c $(cut -d' ' -f39 /proc/self/stat) ./target split",
               "./hotcharge attach --hz 2000 $pid & " AWAIT_LOG "kill -STOP $!; touch go; "
               "until [ $(cut -d' ' -f14 /proc/$pid/stat) -ge 35 ]; do sleep 0.01; done; "
               "kill -CONT $!; wait $!");
    json_t *report = report_of_log("");

    assert_contains(outcome.err, "lost: perf buffer full");
    ck_assert_double_eq_tol(number_at(report, "samples") + number_at(report, "lost"), 800, 200);
}

START_TEST(a_loss_is_counted_though_no_record_follows_it)
{
    skip_unless_succeeds("[ $(uname -r | cut -d. -f1) -ge 6 ]");
    beside("./target split",
           "./hotcharge attach --hz 2000 $pid & " AWAIT_LOG "kill -STOP $!; touch go; wait $pid; "
           "kill -CONT $!; wait $!");

    json_t *report = report_of_log("");
    ck_assert_double_gt(number_at(report, "lost"), 0);
    ck_assert_double_gt(number_at(report, "samples") + number_at(report, "lost"), 600);
}

START_TEST(a_container_has_its_own_files_and_perf_map)
{
    skip_unless_succeeds("unshare --mount --pid --fork mount -t tmpfs none /tmp");
    beside("unshare --mount --pid --fork sh -c 'mount -t tmpfs none /tmp && cp target /tmp/inside "
           "&& exec /tmp/inside generated'",
           "./hotcharge attach $(cat /proc/$pid/task/$pid/children) & " AWAIT_LOG
           "touch go; wait $!");

    json_t *report = report_of_log("");
    assert_seconds(report, "count_down", 0.1);
    assert_seconds(report, "heavy", 0.1);
}

START_TEST(a_program_that_has_been_replaced_keeps_its_names)
{
    profile("./target split", "rm target; cp /bin/true target; ./hotcharge attach");
    assert_seconds(report_of_log(""), "main", 0.4);
}

START_TEST(waits_are_watched_unless_turned_off)
{
    beside("./target endless", "./hotcharge attach --duration 400ms $pid && "
                               "./hotcharge attach --duration 100ms --waits 0 --jitlog off $pid");
    /* Not a share: on a busy machine, most of its waiting is for a CPU. */
    ck_assert_double_gt(function_value(report_of_log("--time wait"), "usleep", "total_seconds"),
                        0.03);
    assert_contains(shell("./hotcharge report --time wait off").out, "no waits were");
}

START_TEST(pythons_frames_are_read)
{
    shell("cat >spin.py <<'END'\n"
          "import os, time\n"
          "def spin():\n"
          "    while time.process_time() < end:\n"
          "        for _ in range(100000): pass\n"
          "open('ready', 'w')\n"
          "while not os.path.exists('go'): time.sleep(0.005)\n"
          "end = time.process_time() + 0.2\n"
          "spin()\n"
          "print('ok', flush=True)\n"
          "os._exit(0)\n"
          "END");
    profile("/usr/bin/python3 spin.py", "./hotcharge attach");
    ck_assert_double_gt(function_value(report_of_log(""), "spin", "total"), 0.6);
}

/* By the time that they are read, C has called Python again, in a call that no sample has. */
START_TEST(pythons_frames_that_are_read_late_keep_the_calls_that_last)
{
    shell("cat >late.py <<'END'\n"
          "import os, time\n"
          "def meet(ours, theirs):\n"
          "    open(ours, 'w')\n"
          "    while not os.path.exists(theirs): time.sleep(0.02)\n"
          "def spin(seconds):\n"
          "    end = time.process_time() + seconds\n"
          "    while time.process_time() < end:\n"
          "        for _ in range(100000): pass\n"
          "def work():\n"
          "    spin(0.1)\n"
          "    sorted(['stop'], key=lambda theirs: meet('done', theirs))\n"
          "meet('ready', 'begin')\n"
          "spin(0.04)\n"
          "time.sleep(0.2)\n"
          "meet('known', 'go')\n"
          "work()\n"
          "END");

    struct outcome outcome = beside(
        "/usr/bin/python3 late.py",
        "await() { until [ -e $1 ]; do sleep 0.01; done; }; ./hotcharge attach $pid & " AWAIT_LOG
        "touch begin; await known; kill -STOP $!; touch go; await done; "
        "kill $!; kill -CONT $!; wait $!");

    assert_contains(outcome.err, "of a moment later");
    ck_assert_double_gt(function_value(report_of_log(""), "work", "total_seconds"), 0.04);
}

static const char *const endings[] = {"INT", "TERM", "HUP"};

START_TEST(a_signal_ends_the_profile_and_not_the_process)
{
    g_autofree char *commands =
        g_strdup_printf("env --default-signal=HUP ./hotcharge attach $pid & " AWAIT_LOG
                        "sleep 0.1; kill -%s $!; wait $! && kill -0 $pid",
                        endings[_i]);
    struct outcome outcome = beside("./target endless", commands);

    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.err, "./target endless");
    assert_lacks(outcome.err, "still running");
    assert_lacks(shell("./hotcharge report hotcharge.jitlog").out, "had not ended");
}

START_TEST(the_process_does_not_notice_our_death)
{
    beside("./target endless", "./hotcharge attach $pid & " AWAIT_LOG "kill -KILL $!; sleep 0.05");
    ck_assert_str_eq(shell("cat said").out, "ok\n");
}

START_TEST(a_duration_ends_logs_that_rotate)
{
    ck_assert_int_eq(beside("./target endless", "./hotcharge attach --duration 1300ms --rotate 1 "
                                                "--jitlog 'part-%t' $pid")
                         .status,
                     0);
    ck_assert_str_ne(shell("ls part-* | wc -l").out, "1\n");

    json_t *report = shell_json("./hotcharge report --json part-*");
    ck_assert_double_ge(number_at(report, "wall_seconds"), 1.29);
    ck_assert_double_gt(function_value(report, "heavy", "total"), 0.5);
}

START_TEST(ctl_steers_by_the_pid_of_attach)
{
    struct outcome outcome =
        beside("./target split", "./hotcharge attach --paused $pid & " AWAIT_LOG
                                 "./hotcharge ctl $! halflife=7 paused; touch go; wait $!");

    ck_assert_str_eq(outcome.out, "paused=yes\n");
    ck_assert_double_eq(number_at(report_of_log(""), "samples"), 0);
    ck_assert_int_eq(shell("grep -aq 'halflife,7' hotcharge.jitlog").status, 0);
}

START_TEST(top_attaches_by_itself_and_leaves_nothing)
{
    struct outcome outcome = beside("./target endless", "./hotcharge top -n 2 --interval 0.3 $pid");

    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.out, "heavy");
    ck_assert_str_eq(outcome.err, "");
    ck_assert_int_ne(access("hotcharge.jitlog", F_OK), 0);
}

START_TEST(serve_attaches_by_itself)
{
    struct outcome outcome =
        beside("./target endless",
               "./hotcharge serve $pid >url & "
               "until [ -s url ] || ! kill -0 $!; do sleep 0.01; done; touch stop; wait $!");

    ck_assert_int_eq(outcome.status, 0);
    assert_contains(shell("cat url").out, "http://127.0.0.1:");
    assert_contains(outcome.err, "has ended");
}

static const struct {
    const char *target;
    const char *commands;
    int status;
    const char *message;
} refusals[] = {
    {"./target endless", "./hotcharge attach 2147483647", 1, "there is no process 2147483647"},
    {"./target endless", "./hotcharge attach target", 2, "needs a process id, not 'target'"},
    {"./target crowd", "./hotcharge attach $(ls /proc/$pid/task | grep -vx $pid | head -1)", 1,
     "that is a thread; attach to its process"},
    {"sh -c 'sleep 0.05 & echo $! >child; exec ./target endless'",
     "until grep -q zombie /proc/$(cat child)/status; do sleep 0.01; done; ./hotcharge attach "
     "$(cat child)",
     1, "zombie"},
    {"\"$HOTCHARGE\" run --jitlog '' ./target endless", "./hotcharge attach $pid", 1,
     "being profiled already"},
    {"./target endless", "./target refusing_perf " G_STRINGIFY(EPERM) " ./hotcharge attach $pid", 1,
     "seccomp filter, as in a container; start that with `--cap-add PERFMON`"},
    {"./target endless", "./target refusing_perf " G_STRINGIFY(ENOSYS) " ./hotcharge top $pid", 1,
     "seccomp filter"},
};

START_TEST(a_refusal_names_its_cause_and_keeps_an_old_log)
{
    shell("echo old >hotcharge.jitlog");

    struct outcome outcome = beside(refusals[_i].target, refusals[_i].commands);
    ck_assert_int_eq(outcome.status, refusals[_i].status);
    assert_contains(outcome.err, refusals[_i].message);
    ck_assert_str_eq(shell("cat hotcharge.jitlog").out, "old\n");
}

START_TEST(another_users_process_is_refused)
{
    skip_unless_root();
    assert_contains(beside("./target endless", AS_NOBODY "./hotcharge attach $pid").err,
                    "it is another user's");
}

/* A preloaded library makes the setting seem to have that value. */
START_TEST(a_high_paranoia_is_named)
{
    g_autofree char *commands =
        g_strdup_printf("echo %d >paranoia; cc -shared -fPIC "
                        "\"$SOURCE_DIR/tests/cli/mock_paranoia.c\" -o mock.so && "
                        "ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=./mock.so ./target "
                        "refusing_perf %d ./hotcharge attach $pid",
                        _i, EACCES);
    g_autofree char *cause = g_strdup_printf("as kernel.perf_event_paranoid is %d; allow", _i);

    assert_contains(beside("./target endless", commands).err, cause);
}

TEST_CASE("attach")
{
    tcase_add_test(tests, a_known_split_is_found_and_the_past_is_left_out);
    tcase_add_test(tests, threads_children_libraries_and_execs_are_followed);
    tcase_add_test(tests, an_ordinary_user_follows_hundreds_of_threads_with_no_memory_to_lock);
    tcase_add_test(tests, threads_past_the_limit_on_descriptors_are_counted);
    tcase_add_test(tests, system_time_goes_to_its_caller_for_root);
    tcase_add_test(tests, system_time_that_is_denied_is_said_to_be_unseen);
    tcase_add_test(tests, a_stack_beyond_the_copy_is_cut_and_explained);
    tcase_add_test(tests, samples_that_find_no_room_are_counted);
    tcase_add_test(tests, a_loss_is_counted_though_no_record_follows_it);
    tcase_add_test(tests, a_container_has_its_own_files_and_perf_map);
    tcase_add_test(tests, a_program_that_has_been_replaced_keeps_its_names);
    tcase_add_test(tests, waits_are_watched_unless_turned_off);
    tcase_add_test(tests, pythons_frames_are_read);
    tcase_add_test(tests, pythons_frames_that_are_read_late_keep_the_calls_that_last);
    tcase_add_loop_test(tests, a_signal_ends_the_profile_and_not_the_process, 0,
                        G_N_ELEMENTS(endings));
    tcase_add_test(tests, the_process_does_not_notice_our_death);
    tcase_add_test(tests, a_duration_ends_logs_that_rotate);
    tcase_add_test(tests, ctl_steers_by_the_pid_of_attach);
    tcase_add_test(tests, top_attaches_by_itself_and_leaves_nothing);
    tcase_add_test(tests, serve_attaches_by_itself);
    tcase_add_loop_test(tests, a_refusal_names_its_cause_and_keeps_an_old_log, 0,
                        G_N_ELEMENTS(refusals));
    tcase_add_test(tests, another_users_process_is_refused);
    tcase_add_loop_test(tests, a_high_paranoia_is_named, 3, 5);
}
