/* frames.c - Python's functions are in their true places among the native ones. */
#include "stacks/python/python.h"

#include <math.h>

/* From a function to the next that it calls: directly, or by way of C code. */
#define CALLS ";(.*;)?"
#define THROUGH_C ";_PyEval_EvalFrameDefault;.+;"

#define RATE "--hz 1000"

START_TEST(a_known_split_is_reported)
{
    static const char *const stacks[][2] = {
        {"in_generator", ";in_generator" THROUGH_C "numbers" CALLS "spin;"},
        {"in_sort", ";in_sort" THROUGH_C "by_weight" CALLS "spin;"},
        {"in_zlib", ";in_zlib" THROUGH_C "deflate;"},
        {"in_loop", ";Py_BytesMain;.*;<module>" CALLS "split" CALLS "in_loop" CALLS "spin;"},
    };
    const char *folded = profile_case("--hz 250", "split");
    json_t *seconds = shell_json("cat out");

    for (size_t i = 0; i < G_N_ELEMENTS(stacks); i++) {
        g_autofree char *part = g_strdup_printf(";%s;", stacks[i][0]);
        double expected = 250 * number_at(seconds, stacks[i][0]);

        ck_assert_double_eq_tol(samples_matching(folded, part), expected, 4 * sqrt(expected));
        assert_share(folded, part, stacks[i][1], 0.85);
    }
    assert_share(folded, ";spin;", ";spin;_PyEval_EvalFrameDefault[;.]", 0.9);
}
END_TEST

/* Of the samples that match `whole`, nearly all match `part`. */
static const struct {
    const char *name;
    struct {
        const char *whole;
        const char *part;
    } stacks[6];
} cases[] = {
    {"coroutines",
     {{";inner_task;", ";coroutines;.*;outer_task" CALLS "inner_task" CALLS "spin;"},
      {";after_cancel;", ";outer_task" CALLS "inner_task" CALLS "after_cancel" CALLS "spin;"}}},
    {"methods",
     {{"nested;", ";methods" THROUGH_C "Shape.__init__" CALLS "Shape.__init__.<locals>.nested;"},
      {"cut;", ";Shape.Corner.cut" CALLS "Shape.Corner.cut.<locals>.<lambda>" CALLS "spin;"},
      {";Quick.__init__;", "^(?!.*;__init__;)"}}},
    {"unicode",
     {{";größe;", ";spin;"},
      {";関数;", ";spin;"},
      {";𠮷田;", ";spin;"},
      {";of_subclass;", ";spin;"},
      {";nul�lone�;", ";spin;"},
      {";x{1000,1024}\\.\\.\\.;", ";spin;"}}},
    {"churn", {{";left;", ";l_\\d+;"}, {";right;", ";r_\\d+;"}}},
    {"deep",
     {{";descend;", "^(?>.*?;descend(?=;)){200}.*;spin;"},
      {";descend_through_c;",
       "^(?>.*?;descend_through_c;_PyEval_EvalFrameDefault(?=;)){50}.*;spin;"}}},
    {"forks",
     {{";in_parent;", ";forks" CALLS "in_parent" CALLS "spin;"},
      {";in_child;", ";forks" CALLS "in_child" CALLS "spin;"},
      {";forks;.*;in_worker;", ";spin;"},
      {";spawn_main;.*;in_worker;", ";spin;"}}},
    {"foreign_threads", {{";from_c_thread;", "^(?!.*;foreign_threads;).*;spin;"}}},
    {"subinterpreter",
     {{";elsewhere;", ";subinterpreter" THROUGH_C "<module>" CALLS "elsewhere;"}}},
    {"shutdown", {{";at_exit;", "Py_Finalize.*;spin;"}, {";Last.__del__;", "Py_Finalize"}}},
};

START_TEST(an_awkward_case_has_true_stacks)
{
    const char *folded = profile_case(RATE, cases[_i].name);

    for (size_t i = 0; i < G_N_ELEMENTS(cases->stacks) && cases[_i].stacks[i].whole; i++)
        assert_share(folded, cases[_i].stacks[i].whole, cases[_i].stacks[i].part, 0.9);
    ck_assert_double_eq(samples_matching(folded, ";\\[unknown\\];"), 0);
    ck_assert_double_eq(samples_matching(folded, ";left;.*r_\\d|;right;.*l_\\d"), 0);
}
END_TEST

START_TEST(few_stacks_are_dropped_among_callbacks)
{
    const char *folded = profile_case("--hz 5000", "callbacks");

    /* A dropped stack has the interpreter's call for the script, but not the script. */
    assert_share(folded, ";_?PyRun_\\w*File\\w*;.*;_PyEval_EvalFrameDefault;", ";<module>;", 0.99);
    assert_share(folded, "__lt__;", ";callbacks" THROUGH_C "[^;]*__lt__;", 0.99);
    assert_share(folded, "few;", "<lambda>" THROUGH_C "[^;]*few;|<lambda>" CALLS "[^;]*few;", 0.99);
}
END_TEST

START_TEST(a_function_has_its_file_and_lines)
{
    shell("printf '%%s\\n' 'import time' '' 'def work():' '    while time.thread_time() < 0.3:' "
          "'        sum(range(100000))' 'work()' > app.py");
    profile_command(RATE, PYTHON " app.py");

    const char *annotated = shell("\"$HOTCHARGE\" annotate work log").out;
    ck_assert_msg(g_regex_match_simple("(9\\d|100)\\.\\d%.* 5 .*sum\\(range", annotated, 0, 0),
                  "%s", annotated);
    assert_contains(annotated, "app.py");
    ck_assert_int_eq(shell("grep -q $(sha256sum < app.py | cut -c -64) log").status, 0);
}
END_TEST

/* Before 3.12 the option means nothing. */
START_TEST(perf_trampolines_are_walked_through)
{
    const char *folded = profile_command(RATE, "sh -c 'echo $$; exec \"$@\"' sh " PYTHON
                                               " -X perf " TARGETS "/cases.py in_sort");

    shell("rm -f /tmp/perf-$(cat out).map");
    assert_share(folded, ";by_weight;",
                 "^(?!.*;py::).*;Py_BytesMain;.*;in_sort" THROUGH_C "by_weight" CALLS "spin;",
                 0.95);
}
END_TEST

TEST_CASE("frames")
{
    tcase_add_test(tests, a_known_split_is_reported);
    tcase_add_loop_test(tests, an_awkward_case_has_true_stacks, 0, G_N_ELEMENTS(cases));
    tcase_add_test(tests, few_stacks_are_dropped_among_callbacks);
    tcase_add_test(tests, a_function_has_its_file_and_lines);
    tcase_add_test(tests, perf_trampolines_are_walked_through);
}
