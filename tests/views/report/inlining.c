/* inlining.c - inlined functions in real programs, from each compiler. */
#include "support/support.h"

static const struct build {
    const char *compiler;
    const char *file;
    const char *outer;
    const char *middle;
    const char *leaf;
} builds[] = {
    {"gcc -O2", "inlined.c", "outer", "middle", "leaf"},
    {"clang -O2", "inlined.c", "outer", "middle", "leaf"},
    {"g++ -O2", "inlined.cc", "deep::outer", "deep::middle<deep::Worker>", "deep::Worker::leaf"},
    {"clang++ -O2", "inlined.cc", "deep::outer", "deep::middle<deep::Worker>",
     "deep::Worker::leaf"},
    {"rustc -O", "inlined.rs", "inlined::deep::outer", "inlined::deep::middle",
     "inlined::deep::leaf"},
};

static void assert_only_caller(const char *function, const char *caller)
{
    json_t *callers = json_object_get(
        shell_json("\"$HOTCHARGE\" report --json --callers %s log", function), "callers");

    ck_assert_uint_eq(json_array_size(callers), 1);
    ck_assert_str_eq(json_string_value(json_object_get(json_array_get(callers, 0), "name")),
                     caller);
}

/* The text of the function's line with the greatest total. */
static const char *hottest_line(const char *function)
{
    json_t *report = shell_json("\"$HOTCHARGE\" annotate --json %s log", function);
    json_t *lines =
        json_object_get(json_array_get(json_object_get(report, "listings"), 0), "lines");
    json_t *hottest = json_array_get(lines, 0);

    for (size_t i = 0; i < json_array_size(lines); i++)
        if (number_at(json_array_get(lines, i), "total") > number_at(hottest, "total"))
            hottest = json_array_get(lines, i);
    return json_string_value(json_object_get(hottest, "text")) ?: "";
}

START_TEST(inlined_functions_get_their_time_callers_and_lines)
{
    const struct build *build = &builds[_i];

    if (g_str_has_prefix(build->compiler, "rustc"))
        skip_unless_installed("rustc");
    struct outcome ran = shell("%s -g -o program \"$SOURCE_DIR\"/tests/views/report/programs/%s && "
                               "\"$HOTCHARGE\" run --jitlog log -- ./program",
                               build->compiler, build->file);
    ck_assert_msg(ran.status == 0, "%.2000s", ran.err);

    json_t *plain = shell_json("\"$HOTCHARGE\" report --json log");
    ck_assert_double_gt(function_value(plain, build->outer, "self"), 0.6);
    ck_assert_double_eq(function_value(plain, build->leaf, "total"), 0);

    json_t *inlined = shell_json("\"$HOTCHARGE\" report --json --inline log");
    ck_assert_double_lt(function_value(inlined, build->outer, "self"), 0.2);
    ck_assert_double_gt(function_value(inlined, build->leaf, "total"), 0.6);
    ck_assert_double_eq(function_value(inlined, build->outer, "total"),
                        function_value(plain, build->outer, "total"));

    json_t *focused = shell_json("\"$HOTCHARGE\" report --json --focus leaf log");
    ck_assert_double_eq(function_value(focused, build->outer, "total"), 1);

    assert_only_caller("leaf", build->middle);
    assert_only_caller("middle", build->outer);
    assert_contains(hottest_line("outer"), "    middle");
    assert_contains(hottest_line("middle"), "leaf();");
}

TEST_CASE("inlining")
{
    tcase_add_loop_test(tests, inlined_functions_get_their_time_callers_and_lines, 0,
                        G_N_ELEMENTS(builds));
}
