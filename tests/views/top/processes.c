/* processes.c - top on a running process. */
#include "support/support.h"
#include "views/top/logs.h"

#include <unistd.h>

#define RUN "\"$HOTCHARGE\" run --"
#define PRELOAD "LD_PRELOAD=\"$LIBHOTCHARGE\""

static struct outcome beside(const char *launcher, const char *commands)
{
    return shell("top() { \"$HOTCHARGE\" top --interval 0.1 \"$@\"; }; "
                 "%s " SPINNER "%s; status=$?; touch stop; wait; exit $status",
                 launcher, commands);
}

static const char *const launchers[] = {RUN, PRELOAD};

START_TEST(a_late_viewer_sees_the_whole_run_to_its_end)
{
    beside(launchers[_i], "sleep 0.3; top $pid >frames & until [ -s frames ]; do sleep 0.05; done");

    const char *reported = shell("grep -o '[0-9]* sample' err | head -1").out;
    ck_assert_str_ne(reported, "");
    ck_assert_str_eq(shell("grep ', ended at' frames | grep -o '[0-9]* sample'").out, reported);
}

START_TEST(a_growing_log_is_shown_from_the_present)
{
    struct outcome outcome = beside(RUN, "sleep 1.3; top -n 1 hotcharge.jitlog");

    assert_contains(outcome.out, ", running at ");
    assert_lacks(outcome.out, ", running at 0.");
}

START_TEST(a_stopped_viewer_holds_up_nobody)
{
    struct outcome outcome =
        beside(RUN, "run=$!; \"$HOTCHARGE\" top --interval 0.1 $pid >frames & "
                    "until [ -s frames ]; do sleep 0.05; done; kill -STOP $!; "
                    "\"$HOTCHARGE\" ctl $pid pause watermark=0.5; top -n 1 $pid; "
                    "touch stop; wait $run; ended=$?; kill -CONT $!; [ $ended = 0 ]");

    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.out, ", paused at ");
    assert_contains(outcome.out, "watermark 50%");
    assert_contains(shell("cat frames").out, ", ended at ");
}

START_TEST(a_viewer_past_the_limit_is_told)
{
    struct outcome outcome =
        beside(RUN, "for i in $(seq 16); do top $pid >frames$i & done; "
                    "for i in $(seq 16); do until [ -s frames$i ]; do sleep 0.05; done; done; "
                    "top -n 1 $pid");

    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, "too many viewers");
    ck_assert_str_eq(shell("cat frames* | grep -c ', ended at '").out, "16\n");
}

START_TEST(a_process_that_cannot_be_watched_is_explained)
{
    struct outcome outcome = shell("\"$HOTCHARGE\" top 2147483647");

    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, "there is no process");
}

START_TEST(another_user_is_refused)
{
    skip_unless_root();
    assert_contains(
        beside(RUN, "cp \"$HOTCHARGE\" . && setpriv --reuid 65534 ./hotcharge top $pid").err,
        "another user's");
}

TEST_CASE("processes")
{
    tcase_add_loop_test(tests, a_late_viewer_sees_the_whole_run_to_its_end, 0,
                        G_N_ELEMENTS(launchers));
    tcase_add_test(tests, a_growing_log_is_shown_from_the_present);
    tcase_add_test(tests, a_stopped_viewer_holds_up_nobody);
    tcase_add_test(tests, a_viewer_past_the_limit_is_told);
    tcase_add_test(tests, a_process_that_cannot_be_watched_is_explained);
    tcase_add_test(tests, another_user_is_refused);
}
