/* report_json.c - the JSON report of known profiles. */
#include "support/known.h"
#include "support/support.h"
#include "views/report/report.h"

#define assert_near(value, expected) ck_assert_double_eq_tol(value, expected, 1e-9)

static json_t *json_of(const struct hc_profile *profile)
{
    FILE *stream = fopen("report.json", "w");

    hc_report_print_json(profile, SIZE_MAX, stream);
    fclose(stream);
    return shell_json("cat report.json");
}

static json_t *entry(const json_t *object, const char *array, size_t index)
{
    return json_array_get(json_object_get(object, array), index);
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

START_TEST(the_figures_are_the_profiles)
{
    json_t *report = json_of(known_profile());
    json_t *parse = entry(report, "functions", 0);

    assert_near(number_at(report, "samples"), 500);
    assert_near(number_at(report, "lost"), 0);
    assert_near(number_at(report, "cpu_seconds"), 2);
    assert_near(number_at(report, "wall_seconds"), 2);
    assert_near(number_at(report, "hz_reached"), 250);
    assert_near(number_at(json_object_get(report, "stacks"), "whole"), 500);
    ck_assert_ptr_null(entry(report, "warnings", 0));
    ck_assert_str_eq(text_at(parse, "name"), "parse");
    ck_assert_str_eq(text_at(parse, "module"), "libdemo.so");
    ck_assert_str_eq(text_at(parse, "file"), "demo.c");
    assert_near(number_at(parse, "line"), 7);
    assert_near(number_at(parse, "self"), 0.6);
    assert_near(number_at(parse, "share"), 0.5);
    assert_near(number_at(parse, "triggers"), 2);
}

START_TEST(total_counts_a_function_once_in_each_stack)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    struct hc_profile *profile = known_empty_profile();
    const char *names[] = {"a", "b", "c", "d", "e"};
    double stacks_with[G_N_ELEMENTS(names)] = {0};

    for (int sample = 0; sample < 500; sample++) {
        g_autoptr(GString) stack = g_string_new(NULL);

        for (int depth = g_rand_int_range(random, 1, 8); depth > 0; depth--)
            g_string_append_printf(stack, "%s%s", names[g_rand_int_range(random, 0, 5)],
                                   depth > 1 ? "|" : "");
        known_samples(profile, stack->str, 1, HC_STACK_WHOLE);
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
            stacks_with[i] += strstr(stack->str, names[i]) != NULL;
    }

    json_t *report = json_of(profile);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_near(function_value(report, names[i], "total"), stacks_with[i] / 500);
}

START_TEST(copies_of_a_function_are_one_row_and_namesakes_are_not)
{
    struct hc_profile *profile = known_empty_profile();
    const struct hc_node *node = NULL;
    const char *files[] = {"a.c", "a.c", "a.c", "b.c"};

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        struct hc_object like = {.name = "f", .file = files[i], .line = 1, .start = i};

        node = known_call(profile, node, &like, 0);
        known_row(profile, node, known_weight(1));
    }

    json_t *report = json_of(profile);
    assert_near(number_at(entry(report, "functions", 0), "self"), 0.75);
    assert_near(number_at(entry(report, "functions", 0), "total"), 1);
    ck_assert_str_eq(text_at(entry(report, "functions", 1), "file"), "b.c");
}

START_TEST(a_compiled_function_has_its_share_and_triggers_once)
{
    struct hc_profile *profile = known_profile();
    struct hc_object like = {
        .kind = HC_OBJECT_JIT, .name = "parse", .origin = known_object(profile, "parse")};
    guint64 samples = _i == 0 ? 1 : 1000; /* fewer than the source has, or more */

    known_row(profile, known_call(profile, NULL, &like, 0), known_weight(samples));

    json_t *report = json_of(profile);
    assert_near(function_value(report, "parse", "samples"), 300 + samples);
    assert_near(function_value(report, "parse", "share"), 0.5);
    assert_near(function_value(report, "parse", "triggers"), 2);
    assert_near(number_at(entry(report, "functions", 0), "triggers"), 2);
}

START_TEST(unseen_time_beyond_noise_goes_to_no_function)
{
    struct hc_profile *profile = known_profile();

    profile->sum.system_ns = profile->sum.user_ns / 50;
    json_t *report = json_of(profile);
    assert_near(number_at(report, "unseen_seconds"), 0);
    assert_near(function_value(report, "main", "total"), 1);

    profile->sum.system_ns = profile->sum.user_ns / 4;
    report = json_of(profile);
    assert_near(number_at(report, "unseen_seconds"), 0.5);
    assert_near(function_value(report, "main", "total"), 0.8);
    ck_assert_ptr_null(entry(report, "functions", 3));
    ck_assert_str_eq(text_at(entry(report, "warnings", 0), "kind"), "unseen_time");
}

START_TEST(each_process_and_thread_has_its_time)
{
    struct hc_profile *profile = known_profile();
    const struct hc_process *child = hc_catalog_add_process(profile->catalog, NULL, 71, "child");

    hc_catalog_add_thread(profile->catalog, child, 71, "idle");
    hc_catalog_add_thread(profile->catalog, child, 72, "worker");
    known_samples(profile, "work", 125, HC_STACK_WHOLE);

    json_t *process = entry(json_of(profile), "processes", 1);
    assert_near(number_at(process, "pid"), 71);
    assert_near(number_at(process, "sampled_seconds"), 0.5);
    assert_near(number_at(entry(process, "threads", 0), "samples"), 0);
    assert_near(number_at(entry(process, "threads", 1), "samples"), 125);
    ck_assert_str_eq(text_at(entry(process, "threads", 1), "name"), "worker");
}

START_TEST(a_hostile_name_stays_a_string)
{
    struct hc_profile *profile = known_empty_profile();

    known_samples(profile, "\"\033\xc2\x9b\xff", 1, HC_STACK_WHOLE);
    assert_near(function_value(json_of(profile), "\"\033\xc2\x9b\ufffd", "self"), 1);
    ck_assert(g_str_is_ascii(shell("cat report.json").out));
}

START_TEST(a_function_that_ran_only_compiled_has_one_row)
{
    struct hc_profile *profile = known_empty_profile();
    struct hc_object compiled = {
        .kind = HC_OBJECT_JIT, .name = "f", .origin = known_object(profile, "f")};

    g_array_append_vals(profile->sum.triggers, &(struct hc_trigger){.object = compiled.origin}, 1);
    assert_near(function_value(json_of(profile), "f", "triggers"), 1);

    known_row(profile, known_call(profile, NULL, &compiled, 0), known_weight(10));
    json_t *report = json_of(profile);
    assert_near(number_at(entry(report, "functions", 0), "triggers"), 1);
    ck_assert_ptr_null(entry(report, "functions", 1));
}

TEST_CASE("report_json")
{
    tcase_add_test(tests, the_figures_are_the_profiles);
    tcase_add_loop_test(tests, total_counts_a_function_once_in_each_stack, 0, 3);
    tcase_add_test(tests, copies_of_a_function_are_one_row_and_namesakes_are_not);
    tcase_add_loop_test(tests, a_compiled_function_has_its_share_and_triggers_once, 0, 2);
    tcase_add_test(tests, unseen_time_beyond_noise_goes_to_no_function);
    tcase_add_test(tests, each_process_and_thread_has_its_time);
    tcase_add_test(tests, a_hostile_name_stays_a_string);
    tcase_add_test(tests, a_function_that_ran_only_compiled_has_one_row);
}
