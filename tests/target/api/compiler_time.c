/* compiler_time.c - whose time it is, in callbacks and while an attempt is open. */
#include "target/api/host.h"
#include "target/api/targets.h"

enum { SHADOW, SAFEPOINTS, NATIVE, WAYS };

static struct hotcharge_frame frames[4];
static struct hotcharge_stack stack = {frames, G_N_ELEMENTS(frames), 0};
static hotcharge_code function;
static int way;

static void ignore_request(void *unused G_GNUC_UNUSED)
{
}

static void start(int chosen_way)
{
    way = chosen_way;
    function = new_code("f");
    use_plain_ledger();
    set("parent2", 0);
    set("frames", way == NATIVE ? HOTCHARGE_FRAMES_NATIVE : HOTCHARGE_FRAMES_GUEST);
    hotcharge_stack_push(&stack, function);
    if (way == SHADOW)
        hotcharge_stack_use(&stack);
    if (way == SAFEPOINTS)
        hotcharge_safepoint_use(ignore_request, NULL);
    ck_assert_int_eq(hotcharge_start(), 0);
}

static void interpret(double ms)
{
    for (double end = thread_ms() + ms; thread_ms() < end;) {
        burn(5);
        if (way == SAFEPOINTS)
            hotcharge_safepoint_pay(frames, 1);
    }
}

static hotcharge_compile begin(void)
{
    hotcharge_compile attempt = 0;

    verify(hotcharge_compile_begin(function, &attempt) == 0);
    return attempt;
}

/* Sleeping threads get their samples late, so there is room for a few periods. */
static void assert_charged(double ms)
{
    ck_assert_double_eq_tol(get("total"), ms, 45);
}

START_TEST(nested_attempts_charge_nothing_until_the_last_ends)
{
    start(_i);

    hotcharge_compile outer = begin();
    interpret(60);
    hotcharge_compile inner = begin();
    burn(60);
    ck_assert_int_eq(hotcharge_compile_decline(inner, NULL), 0);
    burn(60);
    ck_assert_int_eq(hotcharge_compile_decline(outer, NULL), 0);
    interpret(100);
    assert_charged(100);
}

static void *decline(void *attempt)
{
    verify(hotcharge_compile_decline(*(hotcharge_compile *)attempt, NULL) == 0);
    return NULL;
}

START_TEST(a_thread_keeps_its_samples_if_another_ends_the_attempt)
{
    start(_i);

    hotcharge_compile attempt = begin();
    interpret(120);
    pthread_join(start_thread(decline, &attempt), NULL);
    interpret(80);
    assert_charged(200);
}

START_TEST(a_thread_that_has_gone_on_is_charged_at_once)
{
    start(SHADOW);

    hotcharge_compile attempt = begin();
    hotcharge_stack_set_line(&stack, 2);
    interpret(120);
    assert_charged(120);
    ck_assert_int_eq(hotcharge_compile_finish(attempt), 0);
}

START_TEST(an_attempt_that_never_ends_loses_no_guest_time)
{
    start(SAFEPOINTS);
    begin();
    interpret(1150);
    ck_assert_double_gt(get("total"), 1000);
}

static void *begin_and_exit(void *attempt)
{
    *(hotcharge_compile *)attempt = begin();
    return NULL;
}

START_TEST(an_attempt_outlives_its_thread)
{
    hotcharge_compile attempt = 0;

    start(SHADOW);
    pthread_join(start_thread(begin_and_exit, &attempt), NULL);
    interpret(100);
    ck_assert_int_eq(hotcharge_compile_finish(attempt), 0);
    assert_charged(100);
}

static hotcharge_compile inherited;

static void finish_in_child(void)
{
    burn(80);
    REQUIRE(hotcharge_compile_finish(inherited) == 0);
    interpret(100);
    REQUIRE(get("total") > 55 && get("total") < 145);
}

START_TEST(an_attempt_crosses_a_fork)
{
    start(SHADOW);
    inherited = begin();
    burn(80);
    assert_in_child(finish_in_child);
    ck_assert_int_eq(hotcharge_compile_finish(inherited), 0);
    assert_charged(0);
}

static double value_of(json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static json_t *report_of(const char *name)
{
    g_autofree char *command = g_strconcat("HOTCHARGE_JITLOG=a.jitlog ./compiler ", name, NULL);

    build_target("compiler", "compiler.c", LINKED);
    run_target(command);
    return shell_json("\"$HOTCHARGE\" report --json a.jitlog");
}

static const char *const deliveries[] = {"on_poll", "on_thread", "in_signal"};

START_TEST(a_callback_has_its_own_row)
{
    json_t *report = report_of(deliveries[_i]);

    ck_assert_double_eq_tol(function_value(report, "[compiler]", "self"), 0.5, 0.15);
    ck_assert_double_eq_tol(function_value(report, "f", "self"), 0.5, 0.15);
    ck_assert_double_eq(function_value(report, "[compiler]", "share"), 0);
}

START_TEST(costs_are_cpu_time_counted_once)
{
    /* In the order of their outcomes: asleep, inner, outer, a batch of three, two queued. */
    static const double expected_ms[] = {20, 40, 20, 30, 30, 30, 50, 20};
    json_t *compiles = json_object_get(report_of("costs"), "compiles");
    json_t *attempts = json_object_get(json_array_get(compiles, 0), "attempts");

    ck_assert_uint_eq(json_array_size(attempts), G_N_ELEMENTS(expected_ms));
    for (size_t i = 0; i < G_N_ELEMENTS(expected_ms); i++)
        ck_assert_double_eq_tol(1000 * value_of(json_array_get(attempts, i), "cost_seconds"),
                                expected_ms[i], 9);
}

static const char *const helper_cases[] = {"helper_native", "helper_shadow", "helper_safepoints",
                                           "no_address"};

START_TEST(a_tiers_time_includes_its_helpers)
{
    json_t *row = json_array_get(json_object_get(report_of(helper_cases[_i]), "compiles"), 0);

    ck_assert_double_gt(value_of(row, "compiled_seconds"), 0.1);
    ck_assert_double_lt(value_of(row, "interpreted_seconds"), 0.03);
}

TEST_CASE("compiler_time")
{
    tcase_add_loop_test(tests, nested_attempts_charge_nothing_until_the_last_ends, 0, WAYS);
    tcase_add_loop_test(tests, a_thread_keeps_its_samples_if_another_ends_the_attempt, 0, WAYS);
    tcase_add_test(tests, a_thread_that_has_gone_on_is_charged_at_once);
    tcase_add_test(tests, an_attempt_that_never_ends_loses_no_guest_time);
    tcase_add_test(tests, an_attempt_outlives_its_thread);
    tcase_add_test(tests, an_attempt_crosses_a_fork);
    tcase_add_loop_test(tests, a_callback_has_its_own_row, 0, G_N_ELEMENTS(deliveries));
    tcase_add_test(tests, costs_are_cpu_time_counted_once);
    tcase_add_loop_test(tests, a_tiers_time_includes_its_helpers, 0, G_N_ELEMENTS(helper_cases));
}
