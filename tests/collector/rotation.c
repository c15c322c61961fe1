/* rotation.c - one log after another, under a bare preload and under `hotcharge run` alike. */
#include "collector/target.h"
#include "model/profile/load.h"

static const char *const ways[] = {PRELOAD, RUN};

#define ROTATED "HOTCHARGE_ROTATE=50ms HOTCHARGE_JITLOG=logs/%%t.log "
#define COUNT_LOGS "$(ls logs | wc -l)"

static void prepare(void)
{
    build_target("target", "");
    shell("mkdir logs");
}

static GStrv lines_of(const char *command)
{
    g_autofree char *text = g_strstrip(g_strdup(shell("%s", command).out));

    return g_strsplit(text, "\n", 0);
}

static struct hc_profile *load(const char *const *paths)
{
    g_autoptr(GError) error = NULL;
    struct hc_profile *profile = hc_profile_load(paths, NULL, &error);

    ck_assert_msg(profile, "%s", error->message);
    return profile;
}

START_TEST(each_log_stands_alone_and_together_they_are_the_run)
{
    struct outcome run = shell(ROTATED "%s ./target spin 400", ways[_i]);
    g_auto(GStrv) logs = lines_of("ls logs/*");
    json_t *merged = report_on("logs/*");
    double samples = 0;
    double cpu_seconds = 0;

    ck_assert_uint_ge(g_strv_length(logs), 3);
    for (char **log = logs; *log; log++) {
        json_t *alone = report_on(*log);

        ck_assert(json_is_true(json_object_get(alone, "complete")));
        ck_assert_str_eq(json_string_value(json_object_get(alone, "command")), "./target spin 400");
        samples += number_at(alone, "samples");
        cpu_seconds += number_at(alone, "cpu_seconds");
    }
    g_autofree char *at_exit = g_strdup_printf(" %.0f samples", samples);
    assert_contains(run.err, at_exit);
    ck_assert_double_eq(number_at(merged, "samples"), samples);
    ck_assert_double_eq_tol(cpu_seconds, 0.4, 0.08);
    ck_assert_double_eq_tol(number_at(merged, "cpu_seconds"), cpu_seconds, 1e-6);
    assert_lacks(shell("\"$HOTCHARGE\" report logs/*").out, "in none of them");
    ck_assert_uint_eq(
        json_array_size(json_object_get(report_on("--by process logs/*"), "processes")), 1);
}

START_TEST(merged_in_any_order_each_sample_has_its_own_time)
{
    shell(ROTATED RUN "./target spin 400");
    g_auto(GStrv) logs = lines_of(_i ? "ls -r logs/*" : "ls logs/*");
    struct hc_profile *profile = load((const char *const *)logs);
    struct hc_window *sum = &profile->sum;
    guint distinct = 1;

    hc_sort_by_time(sum->samples);
    for (guint i = 1; i < sum->samples->len; i++)
        distinct += hc_window_sample(sum, i)->time_ns > hc_window_sample(sum, i - 1)->time_ns;
    ck_assert_uint_gt(distinct, sum->samples->len * 9 / 10);

    guint64 last_ns = hc_window_sample(sum, sum->samples->len - 1)->time_ns;
    ck_assert_uint_gt(last_ns, sum->sampled.cpu_ns * 9 / 10);
    ck_assert_uint_le(last_ns, sum->wall_ns);
    hc_profile_free(profile);
}

START_TEST(a_missing_log_is_noted_and_a_repeated_one_refused)
{
    shell(ROTATED RUN "./target spin 400");
    struct outcome gap = shell("\"$HOTCHARGE\" report $(ls logs/* | sed 2d)");
    struct outcome twice =
        shell("gzip <$(ls logs/* | head -1) >copy; \"$HOTCHARGE\" report logs/* copy");

    assert_contains(gap.out, "in none of them");
    ck_assert_int_eq(twice.status, 1);
    assert_contains(twice.err, "and copy hold the same part of one run");
}

START_TEST(keep_deletes_only_this_runs_logs)
{
    shell("HOTCHARGE_JITLOG=logs/other " RUN
          "--rotate 0 true; mv logs/* logs/20000101T000000.000Z.log; echo mine >logs/notes");
    shell(ROTATED "HOTCHARGE_KEEP=2 %s ./target spin 400", ways[_i]);

    ck_assert_str_eq(shell("echo " COUNT_LOGS "; cat logs/notes").out, "4\nmine\n");
    report_on("logs/20000101T000000.000Z.log");
}

START_TEST(keep_spares_a_file_put_in_a_logs_place)
{
    shell(ROTATED RUN "--keep 20 sh -c '" AWAIT(
        "[ " COUNT_LOGS
        " -ge 2 ]") "set -- logs/*; echo mine >new; mv new $1; " AWAIT("[ ! -e $2 ]") "'");

    ck_assert_str_eq(shell("set -- logs/*; cat $1; echo $#").out, "mine\n21\n");
}

START_TEST(logs_go_on_when_their_folder_comes_back)
{
    struct outcome run = shell(ROTATED "%s sh -c '" AWAIT("rm -r logs")
                                   AWAIT("grep -q cannot err") "sleep 0.2; mkdir logs; " AWAIT(
                                       "[ " COUNT_LOGS " -ge 2 ]") "exit 7' 2>err",
                               ways[_i]);
    const char *messages = shell("cat err").out;

    ck_assert_int_eq(run.status, 7);
    ck_assert_int_eq(occurrences(messages, "cannot write the log"), 1);
    assert_contains(messages, "the logs go on in");
    report_on("logs/*");
}

START_TEST(the_name_of_the_working_folder_is_no_pattern)
{
    struct outcome run =
        shell("mkdir -p 9%%t%%p/logs; cd 9%%t%%p; " ROTATED "%s ../target spin 200", ways[_i]);

    assert_lacks(run.err, "cannot write");
    ck_assert_double_eq_tol(number_at(report_on("9*/logs/*"), "cpu_seconds"), 0.2, 0.06);
}

START_TEST(a_preload_begins_its_logs_when_their_folder_appears)
{
    struct outcome run =
        shell("rmdir logs; " ROTATED PRELOAD
              "sh -c 'sleep 0.2; mkdir logs; " AWAIT("[ " COUNT_LOGS " -ge 2 ]") "'");

    ck_assert_int_eq(occurrences(run.err, "cannot write the log"), 1);
    assert_contains(run.err, "the logs go on in");
    report_on("logs/*");
}

START_TEST(a_single_log_that_is_deleted_gets_a_message)
{
    struct outcome run = shell("HOTCHARGE_JITLOG=logs/log %s sh -c 'rm -r logs; exit 7'", ways[_i]);

    ck_assert_int_eq(run.status, 7);
    assert_contains(run.err, "logs/log: it has been deleted");
    assert_contains(run.err, "samples");
}

START_TEST(a_full_disk_gets_one_message_and_no_empty_logs)
{
    struct outcome run = shell("(ulimit -f 0; " ROTATED RUN "./target spin 200) 2>&1 | cat");

    ck_assert_int_eq(occurrences(run.out, "cannot write the log"), 1);
    assert_contains(run.out, "spin");
    ck_assert_str_eq(shell("ls logs").out, "");
}

START_TEST(a_killed_collector_leaves_what_it_had_flushed)
{
    struct outcome run = shell(
        RUN
        "--rotate 1h --jitlog logs/%%t.log sh -c '"
        "./target spin 300; " AWAIT(
            "\"$HOTCHARGE\" report logs/* | grep -q \" spin \"") "for pid in $(cat "
                                                                 "/proc/$PPID/task/*/children); do "
                                                                 "[ $pid = $$ ] || kill -9 $pid; "
                                                                 "done; exit 7'");
    json_t *report = report_on("logs/*");

    ck_assert_int_eq(run.status, 7);
    ck_assert(json_is_false(json_object_get(report, "complete")));
    ck_assert_double_gt(function_value(report, "spin", "total"), 0);
}

static const struct {
    const char *flags;
    const char *message;
} mistakes[] = {
    {"--rotate 1m --jitlog log", "needs a log with %t"},
    {"--keep 3", "--keep needs --rotate"},
    {"--rotate 1us", "from 0.01"},
};

START_TEST(run_refuses_a_mistake)
{
    struct outcome run = shell(RUN "%s touch ran", mistakes[_i].flags);

    ck_assert_int_eq(run.status, 2);
    assert_contains(run.err, mistakes[_i].message);
    ck_assert(!g_file_test("ran", G_FILE_TEST_EXISTS));
}

START_TEST(a_preload_with_no_time_in_its_path_overwrites_nothing)
{
    struct outcome run =
        shell("HOTCHARGE_ROTATE=50ms HOTCHARGE_JITLOG=logs/log " PRELOAD "./target spin 200");

    assert_contains(run.err, "the logs go to logs/log.%t");
    ck_assert_double_eq_tol(number_at(report_on("logs/log.*"), "cpu_seconds"), 0.2, 0.06);
}

TEST_CASE("rotation")
{
    tcase_add_checked_fixture(tests, prepare, NULL);
    tcase_add_loop_test(tests, each_log_stands_alone_and_together_they_are_the_run, 0, 2);
    tcase_add_loop_test(tests, merged_in_any_order_each_sample_has_its_own_time, 0, 2);
    tcase_add_test(tests, a_missing_log_is_noted_and_a_repeated_one_refused);
    tcase_add_loop_test(tests, keep_deletes_only_this_runs_logs, 0, 2);
    tcase_add_test(tests, keep_spares_a_file_put_in_a_logs_place);
    tcase_add_loop_test(tests, logs_go_on_when_their_folder_comes_back, 0, 2);
    tcase_add_loop_test(tests, the_name_of_the_working_folder_is_no_pattern, 0, 2);
    tcase_add_test(tests, a_preload_begins_its_logs_when_their_folder_appears);
    tcase_add_loop_test(tests, a_single_log_that_is_deleted_gets_a_message, 0, 2);
    tcase_add_test(tests, a_full_disk_gets_one_message_and_no_empty_logs);
    tcase_add_test(tests, a_killed_collector_leaves_what_it_had_flushed);
    tcase_add_loop_test(tests, run_refuses_a_mistake, 0, G_N_ELEMENTS(mistakes));
    tcase_add_test(tests, a_preload_with_no_time_in_its_path_overwrites_nothing);
}
