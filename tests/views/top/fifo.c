/* fifo.c - a target streams to top through a FIFO, and no reader can hold it up. */
#include "support/support.h"
#include "views/top/logs.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const launchers[] = {
    "\"$HOTCHARGE\" run --jitlog fifo --",
    "HOTCHARGE_JITLOG=fifo LD_PRELOAD=\"$LIBHOTCHARGE\"",
};

/* Runs `meanwhile` beside the target, which must then end well, before its own timeout. */
static struct outcome stream(const char *launcher, const char *meanwhile)
{
    struct outcome outcome = shell("%s " SPINNER "target=$!; %s; touch stop; "
                                   "wait $target; status=$?; wait; exit $status",
                                   launcher, meanwhile);

    ck_assert_int_eq(outcome.status, 0);
    return outcome;
}

START_TEST(a_late_reader_gets_the_whole_log)
{
    ck_assert_int_eq(mkfifo("fifo", 0600), 0);
    stream(launchers[_i], "sleep 0.3; \"$HOTCHARGE\" top --interval 0.1 fifo >frames & "
                          "until [ -s frames ]; do sleep 0.05; done");
    assert_contains(shell("cat frames").out, ", ended at ");
}

START_TEST(a_reader_may_vanish)
{
    ck_assert_int_eq(mkfifo("fifo", 0600), 0);
    assert_contains(stream(launchers[_i], "\"$HOTCHARGE\" top -n 1 --interval 0.1 fifo; "
                                          "until grep -q 'Broken pipe' err; do sleep 0.05; done")
                        .out,
                    ", running at ");
    assert_contains(shell("cat err").out, " at 250 Hz, 0 lost");
}

START_TEST(a_reader_may_never_come)
{
    ck_assert_int_eq(mkfifo("fifo", 0600), 0);
    stream(launchers[_i], "sleep 0.3");
    assert_contains(shell("cat err").out, "nothing is reading it");
}

START_TEST(a_reader_may_leave_the_pipe_full)
{
    static const char filler[PIPE_BUF];

    ck_assert_int_eq(mkfifo("fifo", 0600), 0);
    int reader = open("fifo", O_RDWR | O_NONBLOCK | O_CLOEXEC);
    while (write(reader, filler, sizeof filler) > 0)
        continue;
    stream(launchers[_i], "sleep 0.3");
    close(reader);
    assert_contains(shell("cat err").out, " at 250 Hz, 0 lost");
}

TEST_CASE("fifo")
{
    tcase_add_loop_test(tests, a_late_reader_gets_the_whole_log, 0, G_N_ELEMENTS(launchers));
    tcase_add_loop_test(tests, a_reader_may_vanish, 0, G_N_ELEMENTS(launchers));
    tcase_add_loop_test(tests, a_reader_may_never_come, 0, G_N_ELEMENTS(launchers));
    tcase_add_loop_test(tests, a_reader_may_leave_the_pipe_full, 0, G_N_ELEMENTS(launchers));
}
