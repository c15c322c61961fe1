/* assembly.c - stacks through assembly and on fibers are exactly right, or are counted as cut. */
#include "support/unharmed.h"

#if defined(__x86_64__)

#define FROM_MAIN "^_start;([^;]+;)+main;repeat;"
#define OWN_CODE                                                                                   \
    "(^|;)(pushes|helper|realigns|frameless|switches|may_abort|sizeless|"                          \
    "described_leaf|in_rax|spoils_r12|in_r12|indexed) "

static const struct {
    const char *name;
    const char *stack;
} cases[] = {
    {"pushes", FROM_MAIN "pushes "},
    {"realigns", FROM_MAIN "realigns(;helper)? "},
    {"frameless", FROM_MAIN "frameless(;helper)? "},
    {"switches", FROM_MAIN "(switches|helper) "},
    {"may_abort", FROM_MAIN "may_abort "},
    {"sizeless", FROM_MAIN "sizeless "},
    {"in_rax", FROM_MAIN "in_rax(;described_leaf)? "},
    {"in_r12", FROM_MAIN "in_r12(;spoils_r12(;in_rax(;described_leaf)?)?)? "},
    {"indexed", FROM_MAIN "indexed(;described_leaf)? "},
    {"plants_label", "^plants_label;repeat;pushes "},
    {"plants_function", "^repeat;pushes "},
    {"calls_and_traps", "^calls_and_traps;repeat;pushes "},
};

static const char *const debug_frame_builds[] = {"", "-no-pie", "-Wa,--gdwarf-cie-version=4"};

static json_t *profile(const char *name)
{
    g_autofree char *command = g_strconcat("\"$BUILD_DIR\"/tests/stacks/assembly ", name, NULL);

    return profile_unharmed("HOTCHARGE_HZ=5000", command);
}

/* Returns how many kinds of stack end in `leaf`. */
static int assert_stacks_match(const char *leaf, const char *pattern)
{
    const char *folded = shell("\"$HOTCHARGE\" export --format folded unharmed.jitlog").out;
    g_auto(GStrv) lines = g_strsplit(folded, "\n", 0);
    int count = 0;

    for (char **line = lines; *line; line++) {
        if (g_regex_match_simple(leaf, *line, 0, 0)) {
            ck_assert_msg(g_regex_match_simple(pattern, *line, 0, 0), "%s", *line);
            count++;
        }
    }
    return count;
}

START_TEST(every_stack_is_exactly_right)
{
    json_t *report = profile(cases[_i].name);

    ck_assert_int_gt(assert_stacks_match(OWN_CODE, cases[_i].stack), 0);
    ck_assert_double_le(number_at(json_object_get(report, "stacks"), "cut"), 1);
}
END_TEST

START_TEST(unwind_data_may_be_in_debug_frame_alone)
{
    struct outcome built =
        shell("cc -O2 -g -fno-asynchronous-unwind-tables %s -I\"$SOURCE_DIR\"/tests "
              "-o assembly \"$SOURCE_DIR\"/tests/stacks/targets/assembly.c",
              debug_frame_builds[_i]);

    ck_assert_msg(built.status == 0, "%s", built.err);
    profile_unharmed("HOTCHARGE_HZ=5000", "./assembly varies");
    ck_assert_int_gt(assert_stacks_match("varies ", FROM_MAIN "varies "), 0);
}
END_TEST

START_TEST(a_stack_that_cannot_be_followed_is_counted_as_cut)
{
    static const char *const names[] = {"hidden", "finds_null", "lends"};
    json_t *report = profile(names[_i]);

    ck_assert_int_gt(
        assert_stacks_match("(hidden|finds_null|borrows) ",
                            "^(\\[[^;]*;)?\\w+ |;main;repeat;(hidden|finds_null|lends;borrows) "),
        0);
    ck_assert_double_gt(number_at(json_object_get(report, "stacks"), "broken"),
                        0.8 * number_at(report, "samples"));
}
END_TEST

START_TEST(a_stale_return_address_makes_no_frame)
{
    json_t *report = profile(_i ? "pops_in_loop" : "leaves_stale");

    ck_assert_double_gt(number_at(json_object_get(report, "stacks"), "broken"),
                        0.8 * number_at(report, "samples"));
}
END_TEST

START_TEST(code_with_only_a_symbol_fires)
{
    const char *name = _i ? "pushes" : "sizeless";

    ck_assert_double_ge(function_value(profile(name), name, "triggers"), 1);
}
END_TEST

TEST_CASE("assembly")
{
    tcase_add_loop_test(tests, every_stack_is_exactly_right, 0, G_N_ELEMENTS(cases));
    tcase_add_loop_test(tests, unwind_data_may_be_in_debug_frame_alone, 0,
                        G_N_ELEMENTS(debug_frame_builds));
    tcase_add_loop_test(tests, a_stack_that_cannot_be_followed_is_counted_as_cut, 0, 3);
    tcase_add_loop_test(tests, a_stale_return_address_makes_no_frame, 0, 2);
    tcase_add_loop_test(tests, code_with_only_a_symbol_fires, 0, 2);
}

#endif
