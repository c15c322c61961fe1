/* compiles.c - a compile's life, and the samples in its code. */
#include "target/api/host.h"
#include "target/api/targets.h"

static const char memory[5000];

static hotcharge_compile begin(hotcharge_code code)
{
    hotcharge_compile attempt = 0;

    ck_assert_int_eq(hotcharge_compile_begin(code, &attempt), 0);
    return attempt;
}

START_TEST(each_step_comes_once_and_in_order)
{
    hotcharge_code code = new_code("f");
    hotcharge_compile first = begin(code);
    hotcharge_compile second = begin(code);
    hotcharge_compile third = begin(code);

    ck_assert_int_eq(hotcharge_compile_free(first), -EINVAL);
    ck_assert_int_eq(hotcharge_compile_done(first, memory, 0), -EINVAL);
    ck_assert_int_eq(hotcharge_compile_done(first, memory, 10), 0);
    ck_assert_int_eq(hotcharge_compile_done(first, memory + 10, 10), -EALREADY);
    ck_assert_int_eq(hotcharge_compile_decline(first, "late"), -EALREADY);
    ck_assert_int_eq(hotcharge_compile_replace(second, memory + 10, 10, third), -EINVAL);
    ck_assert_int_eq(hotcharge_compile_decline(third, NULL), 0);
    ck_assert_int_eq(hotcharge_compile_replace(second, memory + 10, 10, third), -ENOENT);
    ck_assert_int_eq(hotcharge_compile_replace(second, memory + 10, 10, first), 0);
    ck_assert_int_eq(hotcharge_compile_free(first), 0);
    ck_assert_int_eq(hotcharge_compile_free(first), -ENOENT);
}

START_TEST(ids_of_the_two_kinds_are_not_mistaken)
{
    hotcharge_code code = new_code("f");
    hotcharge_compile attempt = begin(code);

    ck_assert_int_eq(hotcharge_compile_done(code, memory, 1), -ENOENT);
    ck_assert_int_eq(hotcharge_code_unregister(attempt), -ENOENT);
    ck_assert_int_eq(hotcharge_charge(&attempt, 1, 1), -ENOENT);
    ck_assert_int_eq(hotcharge_code_unregister(code), 0);
    ck_assert_int_eq(hotcharge_compile_begin(code, &attempt), -ENOENT);
    ck_assert_int_eq(hotcharge_compile_done(attempt, memory, 1), 0);
}

START_TEST(memory_is_reused_only_once_freed)
{
    hotcharge_code code = new_code("f");
    hotcharge_compile first = begin(code);
    hotcharge_compile second = begin(code);

    ck_assert_int_eq(hotcharge_compile_done(first, memory + 2500, 100), 0);
    ck_assert_int_eq(hotcharge_compile_done(second, memory, sizeof memory), -EEXIST);
    ck_assert_int_eq(hotcharge_compile_done(second, memory + 2599, 1), -EEXIST);
    ck_assert_int_eq(hotcharge_compile_free(first), 0);
    ck_assert_int_eq(hotcharge_compile_done(second, memory, sizeof memory), 0);
}

static const char *const ways[] = {"native_frames", "with_own_shadow_frame",
                                   "without_own_shadow_frame", "at_safepoints"};

START_TEST(compiled_code_charges_its_object_and_its_callers)
{
    build_target("jit", "jit.c", LINKED);

    g_autofree char *command = g_strconcat("HOTCHARGE_JITLOG=jit.jitlog ./jit ", ways[_i], NULL);
    ck_assert_str_eq(run_target(command).out, "ok\n");

    json_t *report = shell_json("\"$HOTCHARGE\" report --json jit.jitlog");
    json_t *hottest = json_array_get(json_object_get(report, "functions"), 0);
    ck_assert_str_eq(json_string_value(json_object_get(hottest, "name")), "function");
    ck_assert_str_eq(json_string_value(json_object_get(hottest, "kind")), "jit");
    ck_assert_double_gt(function_value(report, _i == 0 ? "main" : "caller", "total"), 0.8);
}

START_TEST(a_frameless_leaf_called_by_pointer_has_callers)
{
    build_target("jit", "jit.c", "-DFRAMELESS " LINKED);
    ck_assert_str_eq(run_target("./jit native_frames").out, "ok\n");
}

START_TEST(a_burst_of_code_crowds_out_no_compile)
{
    build_target("jit", "jit.c", LINKED);
    assert_contains(run_target("HOTCHARGE_JITLOG=jit.jitlog ./jit burst").err,
                    "compiles: 2000 done");
}

TEST_CASE("compiles")
{
    tcase_add_test(tests, each_step_comes_once_and_in_order);
    tcase_add_test(tests, ids_of_the_two_kinds_are_not_mistaken);
    tcase_add_test(tests, memory_is_reused_only_once_freed);
    tcase_add_test(tests, a_burst_of_code_crowds_out_no_compile);
    tcase_add_test(tests, a_frameless_leaf_called_by_pointer_has_callers);
    tcase_add_loop_test(tests, compiled_code_charges_its_object_and_its_callers, 0,
                        G_N_ELEMENTS(ways));
}
