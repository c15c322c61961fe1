/* perf_script.c - the text of `perf script`, and what speedscope's importer makes of it. */
#include "views/export/logs.h"

#define MS G_GUINT64_CONSTANT(1000000)

static const char *perf_script(const char *arguments)
{
    struct outcome outcome = shell(EXPORT "--format perf-script %s", arguments);

    ck_assert_msg(outcome.status == 0, "%s", outcome.err);
    return outcome.out;
}

static json_t *speedscope(const char *arguments)
{
    skip_unless_succeeds("test -d \"$SOURCE_DIR/node_modules/speedscope\"");
    return shell_json(EXPORT "-o out.perf.gz %s && gzip -t out.perf.gz && "
                             "node \"$SOURCE_DIR/tests/views/export/speedscope.mjs\" out.perf.gz",
                      arguments);
}

static double ms_in(const json_t *seen, const char *table, const char *name)
{
    return number_at(json_object_get(seen, table), name);
}

static void add_thread(struct hc_profile *profile, guint32 pid, guint32 tid, const char *name)
{
    hc_catalog_add_thread(profile->catalog,
                          hc_catalog_add_process(profile->catalog, NULL, pid, "demo"), tid, name);
}

static void add_at(struct hc_profile *profile, const char *name, guint64 time_ns, guint64 cpu_ns)
{
    GArray *samples = profile->sum.samples;

    add_callee_of_main(profile, name, (struct hc_weight){1, cpu_ns});
    g_array_index(samples, struct hc_sample, samples->len - 1).time_ns = time_ns;
    profile->sum.wall_ns = MAX(profile->sum.wall_ns, time_ns);
}

static void add_sleep(struct hc_profile *profile, guint64 time_ns, guint64 ns, guint64 span_ns)
{
    const GPtrArray *threads = profile->catalog->threads;
    struct hc_wait wait = {time_ns,
                           known_call(profile, NULL, known_object(profile, "nap"), 0),
                           threads->pdata[threads->len - 1],
                           HC_WAIT_SLEEP,
                           1,
                           ns,
                           span_ns};

    hc_window_add_wait(&profile->sum, &wait);
    profile->sum.wall_ns = MAX(profile->sum.wall_ns, time_ns);
}

START_TEST(a_sample_has_its_own_time_and_thread_between_two_gaps)
{
    struct hc_profile *profile = known_empty_profile();

    add_thread(profile, 80, 81, "worker");
    add_at(profile, "parse", 1234567000, KNOWN_PERIOD_NS);
    known_write_log(profile);
    ck_assert_str_eq(perf_script("log"), "worker  80/81 1.230567: 0 cpu-clock:\n\n"
                                         "worker  80/81 1.234567: 4000000 cpu-clock:\n"
                                         "\t0 parse+0x0 (libdemo.so)\n"
                                         "\t0 main+0x0 (libdemo.so)\n\n"
                                         "worker  80/81 1.238567: 0 cpu-clock:\n\n");
}

START_TEST(a_heavy_sample_is_spread_over_the_time_before_it)
{
    struct hc_profile *profile = known_empty_profile();

    add_at(profile, "read", 100 * MS, 12 * MS);
    known_write_log(profile);
    ck_assert_str_eq(perf_script("log | grep -o '[0-9.]*: 4000000' | tr '\\n' ' '"),
                     "0.092000: 4000000 0.096000: 4000000 0.100000: 4000000 ");
}

START_TEST(several_runs_follow_each_other)
{
    struct hc_profile *profile = known_empty_profile();

    add_at(profile, "parse", 100 * MS, KNOWN_PERIOD_NS);
    profile->sum.wall_ns = 2000 * MS;
    known_write_log(profile);
    ck_assert_str_eq(perf_script("log log | grep -o '70/.*: 4000000'"),
                     "70/70 0.100000: 4000000\n70/70 2.100000: 4000000\n");
}

START_TEST(a_time_moves_by_at_most_half_a_period)
{
    struct hc_profile *profile = known_empty_profile();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint64 times_ns[500];

    for (size_t i = 0; i < G_N_ELEMENTS(times_ns); i++) {
        times_ns[i] = (i ? times_ns[i - 1] : 0) + 1000UL * g_rand_int_range(random, 4000, 10000);
        add_at(profile, "parse", times_ns[i], KNOWN_PERIOD_NS);
    }
    known_write_log(profile);

    g_auto(GStrv) lines = g_strsplit(perf_script("log | grep -o '[0-9.]*: 4000000'"), "\n", -1);
    ck_assert_uint_eq(g_strv_length(lines), G_N_ELEMENTS(times_ns) + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(times_ns); i++)
        ck_assert_double_eq_tol(strtod(lines[i], NULL), (double)times_ns[i] / 1e9, 0.0020001);
}

/* Three threads that work and sleep by turns, for times that are no multiples of the period. */
static struct hc_profile *uneven_run(void)
{
    static const char *const names[] = {"parse", "lex", "walk"};
    struct hc_profile *profile = known_empty_profile();
    g_autoptr(GRand) random = g_rand_new_with_seed(2);

    for (guint32 thread = 0; thread < 3; thread++) {
        guint64 now_ns = 0;

        add_thread(profile, 80, 80 + thread, "pool");
        for (int i = 0; i < 300; i++) {
            guint64 cpu_ns = 4 * MS * (i % 10 ? 1 : g_rand_int_range(random, 2, 6));
            guint64 idle_ns = 1000UL * g_rand_int_range(random, 1, i % 50 ? 9000 : 200000);

            add_at(profile, names[g_rand_int_range(random, 0, 3)], now_ns += cpu_ns, cpu_ns);
            add_sleep(profile, now_ns += idle_ns, idle_ns - idle_ns / 4, idle_ns);
        }
    }
    return profile;
}

static const char *const selections[] = {
    "log",     "--time wall log", "--time wait log", "--ignore lex --from 1 --to 2.5 log",
    "log log", "untimed",
};

START_TEST(speedscope_gives_the_reports_times)
{
    known_write_log(uneven_run());
    known_write_log_to("untimed", known_profile());

    json_t *seen = speedscope(selections[_i]);
    json_t *report = shell_json("\"$HOTCHARGE\" report --json %s", selections[_i]);
    const json_t *functions = json_object_get(report, "functions");
    /* The CPU's samples are whole periods; each thread's waiting is rounded to one. */
    double room_ms = strstr(selections[_i], "--time") ? 3 * 4 : 0.001;

    ck_assert_uint_gt(json_array_size(functions), 0);
    for (size_t i = 0; i < json_array_size(functions); i++) {
        const json_t *function = json_array_get(functions, i);
        const char *name = json_string_value(json_object_get(function, "name"));

        ck_assert_double_eq_tol(ms_in(seen, "total", name),
                                1000 * number_at(function, "total_seconds"), room_ms);
        ck_assert_double_eq_tol(ms_in(seen, "self", g_str_equal(name, "nap") ? "[sleep]" : name),
                                1000 * number_at(function, "self_seconds"), room_ms);
    }
}

/* As the target has it, and as speedscope is to show it. */
static const char *const function_names[][2] = {
    {"operator+", "operator+"},
    {"f(int (*) (int)) const", "f(int (*) (int)) const"},
    {"(anonymous namespace)::f()", "[anonymous namespace]::f()"},
    {"libz.so.1+0x1a40", "libz.so.1+0x1a40"},
    {"a\n\nb\r", "a\\x0a\\x0ab\\x0d"},
    {"\xc2\xa0#", "_#"},
    {"", "[unnamed]"},
};
static const char *const thread_names[][2] = {
    {"worker 1", "worker_1 pid: 90 tid: 90"},
    {"x", "x pid: 91 tid: 91"},
    {"#io", "_io pid: 92 tid: 92"},
    {"a 1.000000: b", "a_1.000000: b pid: 93 tid: 93"},
    {"Web Content", "Web Content pid: 94 tid: 94"},
    {" \n", "_\\x0a pid: 95 tid: 95"},
    {"", "demo pid: 96 tid: 96"},
};

START_TEST(any_name_is_one_thread_or_one_frame)
{
    struct hc_profile *profile = known_empty_profile();

    G_STATIC_ASSERT(G_N_ELEMENTS(thread_names) == G_N_ELEMENTS(function_names));
    for (guint32 i = 0; i < G_N_ELEMENTS(thread_names); i++) {
        add_thread(profile, 90 + i, 90 + i, thread_names[i][0]);
        add_at(profile, function_names[i][0], 10 * MS, KNOWN_PERIOD_NS);
    }
    known_write_log(profile);

    json_t *seen = speedscope("log");
    for (size_t i = 0; i < G_N_ELEMENTS(thread_names); i++) {
        ck_assert_double_eq(ms_in(seen, "threads", thread_names[i][1]), 4);
        ck_assert_double_eq(ms_in(seen, "self", function_names[i][1]), 4);
    }
}

START_TEST(a_tid_lasts_through_an_exec_and_is_never_shared)
{
    struct hc_profile *profile = known_empty_profile();

    add_at(profile, "parse", 8 * MS, 8 * MS);
    add_thread(profile, 70, 70, "execed");
    add_at(profile, "parse", 12 * MS, 4 * MS);
    add_at(profile, "parse", 100 * MS, 8 * MS);
    add_thread(profile, 70, 70, "contained");
    add_at(profile, "parse", 50 * MS, 16 * MS);
    known_write_log(profile);

    json_t *seen = speedscope("log");
    ck_assert_double_eq(ms_in(seen, "threads", "first pid: 70 tid: 70"), 8);
    ck_assert_double_eq(ms_in(seen, "threads", "execed pid: 70 tid: 70"), 12);
    ck_assert_double_eq(ms_in(seen, "threads", "contained pid: 70 tid: 5000000"), 16);
}

START_TEST(a_wait_of_days_gets_a_longer_period)
{
    struct hc_profile *profile = known_empty_profile();

    add_sleep(profile, 398000000 * MS, 398000000 * MS, 0);
    known_write_log(profile);

    struct outcome outcome = shell(EXPORT "--format perf-script --time wait log | head -4");
    assert_contains(outcome.err, "each sample stands for 400 ms and not 4 ms");
    assert_contains(outcome.out, " 400000000 wait-clock:\n");
}

TEST_CASE("perf_script")
{
    tcase_add_test(tests, a_sample_has_its_own_time_and_thread_between_two_gaps);
    tcase_add_test(tests, a_heavy_sample_is_spread_over_the_time_before_it);
    tcase_add_test(tests, several_runs_follow_each_other);
    tcase_add_test(tests, a_time_moves_by_at_most_half_a_period);
    tcase_add_loop_test(tests, speedscope_gives_the_reports_times, 0, G_N_ELEMENTS(selections));
    tcase_add_test(tests, any_name_is_one_thread_or_one_frame);
    tcase_add_test(tests, a_tid_lasts_through_an_exec_and_is_never_shared);
    tcase_add_test(tests, a_wait_of_days_gets_a_longer_period);
}
