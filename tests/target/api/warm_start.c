/* warm_start.c - what a warm list or an earlier log fires, and what a bad file costs. */
#include "target/api/host.h"
#include "target/api/targets.h"

#include <errno.h>

static int messages;

static void count_message(G_GNUC_UNUSED const char *message, G_GNUC_UNUSED void *unused)
{
    messages++;
}

static int start_from(const char *text)
{
    ck_assert(g_file_set_contents("list", text, -1, NULL));
    hotcharge_set_logger(count_message, NULL);
    return hotcharge_warm_start("list");
}

static hotcharge_code code_at(const char *name, const char *file, int line)
{
    hotcharge_code code = 0;

    ck_assert_int_eq(hotcharge_code_register(name, file, line, &code), 0);
    return code;
}

static const char *const spellings[] = {
    "my f\tC:\\a.vm\t7\t12\n",
    "my f\tC:\\a.vm\t7\t12.5\n",
    "my f\tC:\\a.vm\t7",
    "\xef\xbb\xbfmy f\tC:\\a.vm\t7\r\n",
    "\xef\xbb\xbf# note\r\n\r\n  # more\r\n \t\n my f \t C:\\a.vm\t 7 \r\n",
    "my\\x20f\tC:\\x5Ca.vm\t7\n",
};

START_TEST(only_the_same_name_file_and_line_fire)
{
    struct tally tally = {.answer = HOTCHARGE_REARM};

    listen_with(&tally, HOTCHARGE_ON_POLL);
    ck_assert_int_eq(start_from(spellings[_i]), 1);
    code_at("my g", "C:\\a.vm", 7);
    code_at("my f", "C:\\b.vm", 7);
    code_at("my f", "C:\\a.vm", 8);
    ck_assert_int_eq(hotcharge_poll(), 0);

    hotcharge_code code = code_at("my f", "C:\\a.vm", 7);
    ck_assert_int_eq(hotcharge_poll(), 1);
    ck_assert_uint_eq(tally.last.code, code);
    ck_assert_int_eq(tally.last.cause, HOTCHARGE_BY_WARM_START);
    listen_with(&tally, HOTCHARGE_ON_POLL);
    ck_assert_int_eq(hotcharge_poll(), 0);
    ck_assert_int_eq(messages, 0);
}

START_TEST(the_list_the_objects_and_the_callback_come_in_any_order)
{
    static const char *const orders[] = {"loc", "lco", "olc", "ocl", "clo", "col"};
    struct tally tally = {.answer = HOTCHARGE_DONE};

    for (const char *step = orders[_i]; *step; step++) {
        if (*step == 'l')
            ck_assert_int_eq(start_from("small\t\t0\t5\nlarge\t\t0\t90\ngone\n"), 3);
        if (*step == 'o')
            code_at("small", NULL, 0), code_at("large", NULL, 0), code_at("other", NULL, 0);
        if (*step == 'c')
            listen_with(&tally, HOTCHARGE_ON_POLL);
    }
    ck_assert_int_eq(hotcharge_poll(), 2);
    ck_assert_str_eq(name_of(tally.last.code), "small");
    ck_assert_double_eq(tally.last.saving_ms, 5);
}

START_TEST(a_callback_on_the_thread_comes_with_or_without_data)
{
    static struct tally tally = {.answer = HOTCHARGE_DONE};

    listen_with(&tally, HOTCHARGE_ON_THREAD);
    start_from("f\t\n");
    hotcharge_code_set_data(code_at("f", NULL, 0), &tally);
    await(&tally.calls, 1);
    for (int i = 0; i < 200; i++)
        code_at("f", NULL, 0);
    await(&tally.calls, 201);
}

START_TEST(a_callback_in_the_signal_waits_for_the_data)
{
    struct tally tally = {.answer = HOTCHARGE_DONE};
    hotcharge_code other = code_at("other", NULL, 0);

    listen_with(&tally, HOTCHARGE_IN_SIGNAL);
    start_from("f\t\n");

    gint64 start = g_get_monotonic_time();
    hotcharge_code code = code_at("f", NULL, 0);
    charge(other, 1);
    ck_assert(tally.calls == 0 || g_get_monotonic_time() - start >= 10000);
    hotcharge_code_set_data(code, &tally);
    charge(other, 1);
    ck_assert_int_eq(tally.calls, 1);
}

/* Attempts lie among the objects that a new list or callback looks through. */
START_TEST(compiled_code_is_left_alone)
{
    static const char machine_code[16];
    struct tally tally = {.answer = HOTCHARGE_DONE};
    hotcharge_code code = code_at("f", NULL, 0);
    hotcharge_compile attempts[16];

    for (int i = 0; i < 16; i++) {
        ck_assert_int_eq(hotcharge_compile_begin(code, &attempts[i]), 0);
        ck_assert_int_eq(hotcharge_compile_done(attempts[i], &machine_code[i], 1), 0);
    }
    listen_with(&tally, HOTCHARGE_ON_POLL);
    ck_assert_int_eq(hotcharge_poll(), 0);
    ck_assert_int_eq(start_from("g\t\n"), 1);
    ck_assert_int_eq(hotcharge_poll(), 0);
    for (int i = 0; i < 16; i++)
        ck_assert_int_eq(hotcharge_compile_free(attempts[i]), 0);
}

START_TEST(bad_lines_cost_one_message_and_the_rest_count)
{
    ck_assert_int_eq(start_from("a\ta.vm\tten\nf\nb\tb.vm\t-1\nc\tc.vm\t99999999999\n"), 1);
    ck_assert_int_eq(messages, 1);
}

static const struct {
    const char *command;
    int error;
} bad_files[] = {
    {"true", ENOENT},
    {"mkdir bad", EISDIR},
    {"mkfifo bad", EBADMSG},
    {"ln -s /dev/zero bad", EBADMSG},
    {"cp /bin/sh bad", EBADMSG},
    {"printf '\\377\\376f\\0\\n\\0' >bad", EBADMSG},
    {"seq 1000 >bad && printf '\\0' >>bad", EBADMSG},
    {"printf '{\\n\\t\"name\": \"f\"\\n}\\n' >bad", EBADMSG},
    {"echo some words >bad", EBADMSG},
    {"truncate -s 1G bad", EFBIG},
    {"seq 1000 >bad && truncate -s 17M bad", EFBIG},
};

START_TEST(a_bad_file_costs_one_message_and_changes_nothing)
{
    struct tally tally = {.answer = HOTCHARGE_DONE};

    start_from("f\t\n");
    ck_assert_int_eq(shell("%s", bad_files[_i].command).status, 0);
    ck_assert_int_eq(hotcharge_warm_start("bad"), -bad_files[_i].error);
    ck_assert_int_eq(hotcharge_warm_start(NULL), -EINVAL);
    ck_assert_int_eq(messages, 1);
    code_at("f", NULL, 0);
    listen_with(&tally, HOTCHARGE_ON_POLL);
    ck_assert_int_eq(hotcharge_poll(), 1);
}

static const char *const warm_runs[] = {
    "HOTCHARGE_WARM=log ./warm",
    "gzip log && ./warm log.gz",
    "\"$HOTCHARGE\" export -o a.warm log 2>/dev/null && HOTCHARGE_WARM=a.warm ./warm",
    "HOTCHARGE_JITLOG=log HOTCHARGE_WARM=log ./warm",
    "HOTCHARGE_JITLOG=log ./warm ./log",
    "\"$HOTCHARGE\" run --jitlog log --warm log sh -c 'cd / && $OLDPWD/warm'",
};

START_TEST(a_log_fires_what_paid_off)
{
    build_target("warm", "warm.c", LINKED);
    /* A host does not wait for a starved collector, which holds a lock until the log is whole. */
    ck_assert_str_eq(run_target("HOTCHARGE_JITLOG=log ./warm && flock log true").out, "");
    g_setenv("HOTCHARGE_TOP", "0", true);

    struct outcome warm = run_target(warm_runs[_i]);
    ck_assert_str_eq(warm.err, "");
    ck_assert_str_eq(warm.out, "[# pays\t\\x41 ]");
}

START_TEST(a_failed_call_leaves_the_setting_in_force)
{
    build_target("warm", "warm.c", LINKED);
    ck_assert(g_file_set_contents("list", "wasted\ta.vm\t7\n", -1, NULL));
    ck_assert_str_eq(run_target("HOTCHARGE_WARM=list ./warm absent").out, "[wasted]");
}

START_TEST(a_first_run_has_one_message)
{
    build_target("warm", "warm.c", LINKED);
    g_setenv("HOTCHARGE_TOP", "0", true);
    g_setenv("HOTCHARGE_JITLOG", "log", true);
    g_setenv("HOTCHARGE_WARM", "log", true);

    struct outcome first = run_target(_i ? "\"$HOTCHARGE\" run ./warm" : "./warm");
    assert_contains(first.err, "no warm start from");
    ck_assert_str_eq(strchr(first.err, '\n'), "\n");
}

TEST_CASE("warm_start")
{
    tcase_add_loop_test(tests, only_the_same_name_file_and_line_fire, 0, G_N_ELEMENTS(spellings));
    tcase_add_loop_test(tests, the_list_the_objects_and_the_callback_come_in_any_order, 0, 6);
    tcase_add_test(tests, a_callback_on_the_thread_comes_with_or_without_data);
    tcase_add_test(tests, a_callback_in_the_signal_waits_for_the_data);
    tcase_add_test(tests, compiled_code_is_left_alone);
    tcase_add_test(tests, bad_lines_cost_one_message_and_the_rest_count);
    tcase_add_loop_test(tests, a_bad_file_costs_one_message_and_changes_nothing, 0,
                        G_N_ELEMENTS(bad_files));
    tcase_add_loop_test(tests, a_log_fires_what_paid_off, 0, G_N_ELEMENTS(warm_runs));
    tcase_add_test(tests, a_failed_call_leaves_the_setting_in_force);
    tcase_add_loop_test(tests, a_first_run_has_one_message, 0, 2);
}
