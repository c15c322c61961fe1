/* outputs.c - the log and the report, under a bare preload and under `hotcharge run` alike. */
#include "collector/target.h"

#include <fcntl.h>
#include <unistd.h>

/* Each test runs once with each of these before its command. */
static const char *const ways[] = {PRELOAD, RUN};

START_TEST(the_report_at_exit_is_the_logs)
{
    build_target("target", "");
    struct outcome both = shell("HOTCHARGE_JITLOG=log %s ./target spin 300 2>err; "
                                "flock -n log \"$HOTCHARGE\" report log",
                                ways[_i]);

    assert_contains(both.out, "spin");
    ck_assert_str_eq(both.out, shell("cat err").out);
}

START_TEST(percent_p_is_the_first_pid)
{
    struct outcome run =
        shell("pid=$(HOTCHARGE_JITLOG=%%p.log HOTCHARGE_REPORT=%%p.txt %s sh -c 'cd /; echo $$'); "
              "test -s $pid.log && grep samples $pid.txt",
              ways[_i]);

    ck_assert_int_eq(run.status, 0);
    ck_assert_str_eq(run.err, "");
}

START_TEST(a_log_in_use_is_left_alone)
{
    struct outcome run =
        shell("echo old >log; exec 9<log; flock 9; HOTCHARGE_JITLOG=log %s sh -c 'echo $$ >pid'; "
              "cat log",
              ways[_i]);

    ck_assert_str_eq(run.out, "old\n");
    assert_contains(run.err, "another run is writing log");
    report_on("log.$(cat pid)");
}

START_TEST(no_output_is_made_unless_wanted)
{
    struct outcome run = shell(
        "HOTCHARGE_JITLOG= HOTCHARGE_TOP=0 HOTCHARGE_REPORT=report %s env true; ls", ways[_i]);

    ck_assert_str_eq(run.out, "");
    ck_assert_str_eq(run.err, "");
}

static const struct {
    const char *setting;
    const char *message;
} failures[] = {
    {"HOTCHARGE_JITLOG=/dev/full", "log /dev/full: No space left"},
    {"HOTCHARGE_REPORT=/dev/full", "report /dev/full: No space left"},
    {"ulimit -f 0; HOTCHARGE_JITLOG=log", "log log: File too large"},
    {"mkfifo fifo; HOTCHARGE_JITLOG=fifo", "log fifo: nothing is reading it"},
    {"mkfifo fifo; exec 3<>fifo 4>fifo 3<&-; HOTCHARGE_JITLOG=/dev/fd/4", "/dev/fd/4: Broken pipe"},
};

static void assert_one_complaint(struct outcome run, const char *message)
{
    ck_assert_int_eq(run.status, 7);
    assert_contains(run.err, message);
    ck_assert_int_eq(occurrences(run.err, "cannot write"), 1);
    assert_contains(run.err, "samples");
}

START_TEST(an_output_that_fails_says_so_once_and_the_report_prints)
{
    assert_one_complaint(shell("%s %s sh -c 'exit 7'", failures[_i / 2].setting, ways[_i % 2]),
                         failures[_i / 2].message);
}

START_TEST(a_preloaded_program_runs_though_its_log_cannot_be_opened)
{
    assert_one_complaint(shell("HOTCHARGE_JITLOG=no/log " PRELOAD "sh -c 'exit 7'"),
                         "log no/log: No such file");
}

START_TEST(a_dash_is_stdout)
{
    assert_contains(shell("HOTCHARGE_JITLOG= HOTCHARGE_REPORT=- %s env true", ways[_i]).out,
                    "samples");
    shell("HOTCHARGE_JITLOG=- %s env true | cat >piped", ways[_i]);
    ck_assert_double_gt(number_at(report_on("piped"), "wall_seconds"), 0);
    ck_assert_str_eq(shell("ls").out, "piped\n");
}

START_TEST(a_tiny_stack_limit_still_gets_a_report)
{
    build_target("target", "");
    assert_contains(shell("prlimit --stack=131072 env %s ./target spin 100", ways[_i]).err,
                    "  spin ");
}

START_TEST(the_log_can_go_down_a_pipe)
{
    shell("HOTCHARGE_JITLOG=/dev/stdout %s env true | cat >piped", ways[_i]);
    ck_assert_double_gt(number_at(report_on("piped"), "wall_seconds"), 0);

    /* The reader comes only once the command is running. */
    const char *reader = AWAIT("test -e up") "cat fifo >late";
    const char *command = ": >up; " AWAIT("test -s late");
    shell("mkfifo fifo; { %s; } & HOTCHARGE_JITLOG=fifo %s sh -c '%s'; wait", reader, ways[_i],
          command);
    ck_assert_double_gt(number_at(report_on("late"), "wall_seconds"), 0);
}

/* Makes "fifo", and returns the only descriptor that reads it. */
static int make_full_fifo(void)
{
    char block[4096] = "";
    int fifo =
        shell("mkfifo fifo").status == 0 ? open("fifo", O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;

    ck_assert_int_ge(fifo, 0);
    while (write(fifo, block, sizeof block) > 0)
        continue;
    return fifo;
}

START_TEST(the_report_waits_for_a_reader_that_pauses)
{
    int fifo = make_full_fifo();

    shell("HOTCHARGE_JITLOG=log " RUN "sh -c 'sleep 0.2 2>&- &' >out 2>fifo");
    ck_assert_int_eq(shell("flock -w 8 log true").status, 0);

    sleep(1); /* longer than the collector waits for anything else */

    /* The pipe ends when the collector lets go of it. */
    int reader = open("fifo", O_RDONLY);
    close(fifo);
    g_autoptr(GString) text = g_string_new(NULL);
    for (char byte; read(reader, &byte, 1) == 1;)
        if (byte)
            g_string_append_c(text, byte);
    assert_contains(text->str, "samples");
}

START_TEST(a_full_or_closed_stderr_holds_nothing_up)
{
    make_full_fifo();
    ck_assert_int_eq(
        shell("HOTCHARGE_JITLOG=full timeout -s KILL 8 env %s env true >out 2>fifo", ways[_i])
            .status,
        0);
    ck_assert_int_eq(shell("HOTCHARGE_JITLOG=closed %s env true 2>&-", ways[_i]).status, 0);
    report_on("full closed");
}

TEST_CASE("outputs")
{
    tcase_add_loop_test(tests, the_report_at_exit_is_the_logs, 0, 2);
    tcase_add_loop_test(tests, percent_p_is_the_first_pid, 0, 2);
    tcase_add_loop_test(tests, a_log_in_use_is_left_alone, 0, 2);
    tcase_add_loop_test(tests, no_output_is_made_unless_wanted, 0, 2);
    tcase_add_loop_test(tests, an_output_that_fails_says_so_once_and_the_report_prints, 0,
                        2 * G_N_ELEMENTS(failures));
    tcase_add_test(tests, a_preloaded_program_runs_though_its_log_cannot_be_opened);
    tcase_add_loop_test(tests, a_dash_is_stdout, 0, 2);
    tcase_add_loop_test(tests, a_tiny_stack_limit_still_gets_a_report, 0, 2);
    tcase_add_test(tests, the_report_waits_for_a_reader_that_pauses);
    tcase_add_loop_test(tests, the_log_can_go_down_a_pipe, 0, 2);
    tcase_add_loop_test(tests, a_full_or_closed_stderr_holds_nothing_up, 0, 2);
}
