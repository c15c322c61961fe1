/* waits.c - every view of a known run that mostly waits. */
#include "support/known.h"
#include "support/support.h"

static const guint64 MS = 1000000;

/* Gives the last thread a wait in the stack "outer|...|inner", whose last frame is libc's. */
static void add_wait(struct hc_profile *profile, const char *stack, enum hc_wait_kind kind,
                     guint64 from_ms, guint64 to_ms)
{
    const GPtrArray *threads = profile->catalog->threads;
    const struct hc_module *libc = hc_catalog_module(profile->catalog, "libc.so.6", "", "");
    g_auto(GStrv) names = g_strsplit(stack, "|", -1);
    struct hc_wait wait = {to_ms * MS, NULL, threads->pdata[threads->len - 1], kind,
                           .ns = (to_ms - from_ms) * MS};

    for (char **name = names; *name; name++) {
        struct hc_object like = {.name = *name, .module = libc};

        if (g_str_has_suffix(*name, ".py"))
            like = (struct hc_object){
                .kind = HC_OBJECT_INTERP, .name = *name, .file = *name, .is_script = true};
        else if (name[1])
            like = *known_object(profile, *name);
        wait.node = known_call(profile, wait.node, &like, name[1] ? 9 : 0);
    }
    hc_window_add_wait(&profile->sum, &wait);
}

/* Its first thread computes for 0.4 s of 4, beside 100 idle workers and under a waiting parent. */
static struct hc_profile *waiting_run(guint64 sleep_ms)
{
    struct hc_profile *profile = known_empty_profile();
    struct hc_catalog *catalog = profile->catalog;

    known_samples(profile, "main|parse", 100, HC_STACK_WHOLE);
    g_array_index(profile->sum.samples, struct hc_sample, 0).time_ns = 400 * MS;
    add_wait(profile, "main|fetch|recv", HC_WAIT_NETWORK, 400, 2400);
    add_wait(profile, "main|back_off|nanosleep", HC_WAIT_SLEEP, 2400, 2400 + sleep_ms);
    profile->sum.wall_ns = (2400 + sleep_ms) * MS;
    for (guint32 tid = 100; tid < 200; tid++) {
        hc_catalog_add_thread(catalog, catalog->processes->pdata[0], tid, "pool");
        add_wait(profile, "worker|pthread_cond_wait", HC_WAIT_LOCK, 0, 4000);
    }
    hc_catalog_add_thread(catalog, hc_catalog_add_process(catalog, NULL, 60, "sh"), 60, "sh");
    add_wait(profile, "run_job|wait4", HC_WAIT_CHILD, 0, 4000);
    return profile;
}

static json_t *row_of(json_t *report, const char *list, size_t index)
{
    return json_array_get(json_object_get(report, list), index);
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static const struct {
    const char *flags;
    double parse, fetch, main, worker;
} totals[] = {
    {"", 0.4, 0, 0.4, 0},
    {"--time cpu", 0.4, 0, 0.4, 0},
    {"--time wait", 0, 2, 3.6, 400},
    {"--time wall", 0.4, 2, 4, 400},
    {"--time wall --inline --thread first", 0.4, 2, 4, 0},
    {"--time wait --focus fetch", 0, 2, 2, 0},
    {"--time wall --ignore recv", 0.4, 0, 2, 400},
    {"--time wait --from 2 --to 3", 0, 0.4, 1, 100},
    {"--time wall --to 1", 0.4, 0.6, 1, 100},
};

START_TEST(time_chooses_the_weight)
{
    known_write_log(waiting_run(1600));

    json_t *report = shell_json("\"$HOTCHARGE\" report --json %s log", totals[_i].flags);
    ck_assert_double_eq_tol(function_value(report, "parse", "self_seconds"), totals[_i].parse,
                            1e-6);
    ck_assert_double_eq_tol(function_value(report, "recv", "self_seconds"), totals[_i].fetch, 1e-6);
    ck_assert_double_eq_tol(function_value(report, "main", "total_seconds"), totals[_i].main, 1e-6);
    ck_assert_double_eq_tol(function_value(report, "worker", "total_seconds"), totals[_i].worker,
                            1e-6);
}

START_TEST(what_only_waited_is_no_row_of_cpu_time)
{
    known_write_log(waiting_run(1600));

    json_t *report = shell_json("\"$HOTCHARGE\" report --json log");
    ck_assert_uint_eq(json_array_size(json_object_get(report, "functions")), 2);
    ck_assert_uint_eq(json_array_size(json_object_get(row_of(report, "processes", 0), "threads")),
                      1);
    ck_assert_double_eq(number_at(report, "samples"), 100);
    ck_assert_double_eq(number_at(report, "wait_seconds"), 407.6);
    ck_assert_str_eq(shell("\"$HOTCHARGE\" export --format folded log").out, "main;parse 100\n");
}

static const struct {
    const char *view, *list, *kind;
    double self, total;
} first_rows[] = {
    {"report", "functions", "network", 2, 2},
    {"report --callers recv", "callers", "network", 2, 2},
    {"report --callees main", "callees", "network", 0, 2},
    {"report --tree", "tree", "network", 0, 3.6},
    {"report --by line", "lines", "network", 2, 2},
    {"report --by module", "modules", "network", 3.6, 3.6},
    {"report --by thread", "threads", "network", 3.6, 3.6},
    {"report --by process", "processes", "network", 3.6, 3.6},
    {"annotate fetch", "listings", "network", 0, 2},
};

START_TEST(every_view_gives_seconds_and_kinds)
{
    g_autofree char *view = g_strconcat(first_rows[_i].view, " --time wait --thread first", NULL);

    known_write_log(waiting_run(1600));

    json_t *row = row_of(shell_json("\"$HOTCHARGE\" %s --json log", view), first_rows[_i].list, 0);
    ck_assert_double_eq(number_at(row, "self_seconds"), first_rows[_i].self);
    ck_assert_double_eq(number_at(row, "total_seconds"), first_rows[_i].total);
    ck_assert_pstr_eq(text_at(row, "wait_kind"), first_rows[_i].kind);
    ck_assert_double_eq(number_at(json_object_get(row, "wait_kinds"), "network"), 2);
    assert_contains(known_view(view), "network or pipe");
}

START_TEST(idle_workers_and_a_waiting_parent_come_last)
{
    known_write_log(waiting_run(1600));

    const char *text = known_view("report");
    assert_contains(
        text, "  waited   threads  kind             function  in                 module\n"
              "  2.00 s            network or pipe  fetch     recv               libdemo.so\n"
              "  1.60 s            sleep            back_off  nanosleep          libdemo.so\n"
              "  4.00 s            child            run_job   wait4              libdemo.so\n"
              "  4.00 s  100 idle  lock             worker    pthread_cond_wait  libdemo.so\n");
    assert_lacks(text, "it was idle");
    assert_contains(known_view("report --tree"), "--time wait shows where it waited");
}

static const struct {
    const char *between_jobs, *in_job;
    guint32 jobs;
    bool is_idle;
} pools[] = {
    {"worker|pthread_cond_wait", "worker|handle|nanosleep", 4, true},
    {"/lib/python3/concurrent/futures/thread.py|sem_wait", "handle.py|nanosleep", 10, true},
    {"worker|borrow_connection|pthread_cond_wait", "worker|handle|nanosleep", 10, false},
};

START_TEST(a_pool_with_some_jobs_is_idle_and_below_them)
{
    struct hc_profile *profile = known_empty_profile();
    struct hc_catalog *catalog = profile->catalog;

    profile->sum.wall_ns = 4000 * MS;
    for (guint32 i = 0; i < 10; i++) {
        guint64 busy_ms = i < pools[_i].jobs ? 500 : 0;

        hc_catalog_add_thread(catalog, catalog->processes->pdata[0], 100 + i, "pool");
        if (busy_ms > 0)
            add_wait(profile, pools[_i].in_job, HC_WAIT_SLEEP, 0, busy_ms);
        add_wait(profile, pools[_i].between_jobs, HC_WAIT_LOCK, busy_ms, 4000);
    }
    known_write_log(profile);

    json_t *pool =
        row_of(shell_json("\"$HOTCHARGE\" report --json log"), "waits", pools[_i].is_idle ? 1 : 0);
    ck_assert_pstr_eq(text_at(pool, "wait_kind"), "lock");
    ck_assert_int_eq(json_is_true(json_object_get(pool, "idle")), pools[_i].is_idle);
}

START_TEST(a_worker_comes_before_the_thread_that_joins_it)
{
    struct hc_profile *profile = known_empty_profile();

    add_wait(profile, "main|pthread_join", HC_WAIT_LOCK, 0, 1000);
    hc_catalog_add_thread(profile->catalog, profile->catalog->processes->pdata[0], 71, "");
    add_wait(profile, "mine.py|/usr/lib/python3.12/socket.py|helper|recv", HC_WAIT_NETWORK, 0, 900);
    profile->sum.wall_ns = 1000 * MS;
    known_write_log(profile);

    json_t *report = shell_json("\"$HOTCHARGE\" report --json log");
    ck_assert_pstr_eq(text_at(row_of(report, "waits", 0), "name"), "mine.py");
    report = shell_json("\"$HOTCHARGE\" report --json --time wait --stacks native log");
    ck_assert_pstr_eq(text_at(row_of(report, "waits", 0), "name"), "helper");
    ck_assert_double_eq(function_value(report, "mine.py", "total_seconds"), 0);
}

START_TEST(a_busy_run_lists_no_waits)
{
    struct hc_profile *profile = known_profile();

    add_wait(profile, "run_job|wait4", HC_WAIT_CHILD, 0, 2000);
    known_write_log(profile);
    assert_lacks(known_view("report"), "run_job");
}

START_TEST(exports_hold_waits)
{
    known_write_log(waiting_run(1600));
    ck_assert_str_eq(shell("\"$HOTCHARGE\" export --format folded --time wall --thread 70 log").out,
                     "main;back_off;nanosleep;[sleep] 400\n"
                     "main;fetch;recv;[network or pipe] 500\n"
                     "main;parse 100\n");

    const char *strings =
        shell("\"$HOTCHARGE\" export --format pprof --time wait log | gunzip | tr -c a-z_ ' '").out;
    assert_contains(strings, " wait ");
    assert_contains(strings, " wait_kind ");
    assert_lacks(strings, " cpu ");
    assert_lacks(strings, " parse ");

    const char *page = shell("\"$HOTCHARGE\" export --format flamegraph --time wait log").out;
    assert_contains(page, "[sleep]");
}

START_TEST(diff_names_the_function_that_waits_longer)
{
    known_write_log_to("old", waiting_run(1600));
    known_write_log_to("new", waiting_run(4800));

    json_t *row =
        row_of(shell_json("\"$HOTCHARGE\" diff --json --time wait old new"), "functions", 0);
    ck_assert_pstr_eq(text_at(row, "name"), "back_off");
    ck_assert_pstr_eq(text_at(row, "wait_kind"), "sleep");
    ck_assert_double_eq_tol(number_at(row, "change_seconds"), 3.2, 1e-6);
    ck_assert(json_is_true(json_object_get(row, "significant")));
    ck_assert_int_eq(shell("\"$HOTCHARGE\" diff --threshold 5 old new").status, 0);
}

START_TEST(top_shows_waits)
{
    known_write_log(waiting_run(1600));
    assert_contains(known_view("top --time wait"), "pthread_cond_wait");
    assert_contains(known_view("top --time wait"), "network or pipe");
    assert_lacks(known_view("top"), "pthread_cond_wait");
}

START_TEST(a_log_with_no_waits_says_why)
{
    known_write_log(known_profile());
    assert_contains(known_view("report --time wait"), "the setting waits was 0");
    assert_contains(shell("\"$HOTCHARGE\" export --format folded --time wait log").err,
                    "the setting waits was 0");
    assert_contains(shell("\"$HOTCHARGE\" report --time idle log").err, "wall");
}

TEST_CASE("waits")
{
    tcase_add_loop_test(tests, time_chooses_the_weight, 0, G_N_ELEMENTS(totals));
    tcase_add_test(tests, what_only_waited_is_no_row_of_cpu_time);
    tcase_add_loop_test(tests, every_view_gives_seconds_and_kinds, 0, G_N_ELEMENTS(first_rows));
    tcase_add_test(tests, idle_workers_and_a_waiting_parent_come_last);
    tcase_add_loop_test(tests, a_pool_with_some_jobs_is_idle_and_below_them, 0,
                        G_N_ELEMENTS(pools));
    tcase_add_test(tests, a_worker_comes_before_the_thread_that_joins_it);
    tcase_add_test(tests, a_busy_run_lists_no_waits);
    tcase_add_test(tests, exports_hold_waits);
    tcase_add_test(tests, diff_names_the_function_that_waits_longer);
    tcase_add_test(tests, top_shows_waits);
    tcase_add_test(tests, a_log_with_no_waits_says_why);
}
