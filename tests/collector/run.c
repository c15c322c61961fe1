/* run.c - under `hotcharge run` a command starts, is signalled and ends as it would alone. */
#include "collector/target.h"

#include <stdbool.h>
#include <sys/wait.h>

START_TEST(the_exit_status_is_the_commands)
{
    struct outcome run = shell("echo in | " RUN "sh -c 'cat; exit 42'");

    ck_assert_int_eq(run.status, 42);
    ck_assert_str_eq(run.out, "in\n");
    assert_contains(run.err, "samples");
}

static const struct {
    const char *arguments;
    int status;
    const char *message;
} refusals[] = {
    {"no-such-command", 127, "no-such-command: command not found"},
    {"./hotcharge.jitlog", 126, "Permission denied"},
    {"", 2, "no command"},
    {"--hz 0 touch ran", 2, "hz must be"},
    {"--jitlog no/log touch ran", 1, "log no/log: No such file"},
    {"--report . touch ran", 1, "report .: Is a directory"},
    {"--jitlog /dev/fd/9 touch ran", 1, "Bad file descriptor"},
    {"--report /dev/fd/9 touch ran 9<hotcharge.jitlog", 1, "open only for reading"},
    {"--jitlog /dev/ptmx touch ran", 1, "binary, and that is a terminal"},
    {"--jitlog --hz=500 touch ran", 2, "--jitlog needs a value before '--hz=500'"},
    {"--report -- touch ran", 2, "--report needs a value before '--'"},
    {"--jitlog ran no-such-command", 127, "command not found"},
};

START_TEST(a_run_that_cannot_start_changes_nothing)
{
    struct outcome run = shell("echo old >hotcharge.jitlog; " RUN "%s", refusals[_i].arguments);

    ck_assert_int_eq(run.status, refusals[_i].status);
    assert_contains(run.err, refusals[_i].message);
    ck_assert_str_eq(shell("ls; cat *").out, "hotcharge.jitlog\nold\n");
}

START_TEST(a_full_device_is_named_before_the_command_starts)
{
    assert_contains(shell(RUN "--report /dev/full echo ran 2>&1").out,
                    "No space left on device\nran\n");
}

START_TEST(a_bad_variable_is_a_usage_error_unless_a_flag_replaces_it)
{
    ck_assert_int_eq(shell("HOTCHARGE_HZ=fast " RUN "true").status, 2);
    ck_assert_str_eq(shell("HOTCHARGE_HZ=fast " RUN "--hz 99 printenv HOTCHARGE_HZ").out, "99\n");
}

START_TEST(the_command_inherits_what_it_would_alone)
{
    const char *setting = "exec 7</dev/null <&-; env --ignore-signal=CHLD --block-signal=USR2";
    static const char *const probes[] = {
        "ls /proc/self/fd",
        "grep -E '^Sig(Blk|Ign)' /proc/self/status",
        "cat /proc/self/limits",
        "cut -d ' ' -f 5,6 /proc/self/stat",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(probes); i++)
        ck_assert_str_eq(shell("%s " RUN "%s", setting, probes[i]).out,
                         shell("%s %s", setting, probes[i]).out);
}

START_TEST(a_stdout_that_the_command_closes_is_closed)
{
    const char *command = "exec >&-; " AWAIT("test -e closed") "cp closed seen";

    shell(RUN "sh -c '%s' | { cat; touch closed; }", command);
    ck_assert_int_eq(shell("test -e seen").status, 0);
}

START_TEST(the_library_goes_before_other_preloads)
{
    struct outcome run = shell("ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=libm.so.6 " RUN
                               "printenv LD_PRELOAD");

    assert_contains(run.out, "/libhotcharge.so:libm.so.6\n");
}

START_TEST(a_folder_with_a_space_in_its_name_works)
{
    struct outcome run = shell("mkdir -p 'a b/.libs' && cp \"$HOTCHARGE\" 'a b' && "
                               "cp \"$LIBHOTCHARGE\" 'a b/.libs' && "
                               "'a b/hotcharge' run cat /proc/self/maps");

    assert_contains(run.out, "a b/.libs/libhotcharge.so");
}

static void lead_a_group(void *unused G_GNUC_UNUSED)
{
    setpgid(0, 0);
    signal(SIGINT, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
}

/* Starts a job as an interactive shell would. */
static pid_t start_job(const char *command)
{
    g_autofree char *line =
        g_strconcat("ulimit -c $(ulimit -H -c); exec " RUN, command, " >out 2>err", NULL);
    char *argv[] = {"/bin/sh", "-c", line, NULL};
    GPid pid = 0;

    ck_assert(
        g_spawn_async(NULL, argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, lead_a_group, NULL, &pid, NULL));
    return pid;
}

static int wait_status(pid_t job)
{
    int status = 0;

    ck_assert_int_eq(waitpid(job, &status, WUNTRACED), job);
    return status;
}

static const struct {
    int number;
    bool to_group;
} signals[] = {
    {SIGTERM, false}, {SIGHUP, false}, {SIGUSR1, false},
    {SIGINT, true},   {SIGTERM, true}, {40 /* real-time */, true},
};

START_TEST(a_signal_reaches_the_command_once)
{
    g_autofree char *command = g_strdup_printf("./target count %d", signals[_i].number);

    build_target("target", "");
    pid_t job = start_job(command);
    shell(AWAIT("test -e ready"));
    kill(signals[_i].to_group ? -job : job, signals[_i].number);
    ck_assert_int_eq(wait_status(job), 0);
    ck_assert_str_eq(shell("cat out").out, "1\n");
}

START_TEST(a_death_by_signal_is_passed_on_after_the_report)
{
    int status = wait_status(start_job("sh -c 'ulimit -c 0; kill -SEGV $$'"));

    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV && !WCOREDUMP(status));
    assert_contains(shell("cat err").out, "samples");
}

START_TEST(the_job_stops_and_goes_on_with_the_command)
{
    pid_t job = start_job("sh -c 'echo $$ >pid; kill -TSTP $$; kill -STOP $$; kill -STOP $$'");

    ck_assert_int_eq(wait_status(job), W_STOPCODE(SIGTSTP));
    kill(-job, SIGCONT);
    ck_assert_int_eq(wait_status(job), W_STOPCODE(SIGSTOP));
    kill(job, SIGCONT);
    ck_assert_int_eq(wait_status(job), W_STOPCODE(SIGSTOP));
    shell("kill -CONT $(cat pid)");
    ck_assert_int_eq(wait_status(job), 0);
}

START_TEST(a_killed_or_stopped_collector_harms_nothing)
{
    /* It is the third child of `run`, after the command and the witness. */
    const char *find_it = AWAIT("set -- $(cat /proc/$PPID/task/*/children); test $3");
    struct outcome run = shell(RUN "sh -c '%s kill -%s $3; exit 5'", find_it, _i ? "KILL" : "STOP");

    ck_assert_int_eq(run.status, 5);
    assert_contains(run.err, _i ? "collector was killed" : "samples");
}

TEST_CASE("run")
{
    tcase_add_test(tests, the_exit_status_is_the_commands);
    tcase_add_loop_test(tests, a_run_that_cannot_start_changes_nothing, 0, G_N_ELEMENTS(refusals));
    tcase_add_test(tests, a_full_device_is_named_before_the_command_starts);
    tcase_add_test(tests, a_bad_variable_is_a_usage_error_unless_a_flag_replaces_it);
    tcase_add_test(tests, the_command_inherits_what_it_would_alone);
    tcase_add_test(tests, a_stdout_that_the_command_closes_is_closed);
    tcase_add_test(tests, the_library_goes_before_other_preloads);
    tcase_add_test(tests, a_folder_with_a_space_in_its_name_works);
    tcase_add_loop_test(tests, a_signal_reaches_the_command_once, 0, G_N_ELEMENTS(signals));
    tcase_add_test(tests, a_death_by_signal_is_passed_on_after_the_report);
    tcase_add_test(tests, the_job_stops_and_goes_on_with_the_command);
    tcase_add_loop_test(tests, a_killed_or_stopped_collector_harms_nothing, 0, 2);
}
