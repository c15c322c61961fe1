/* paths.c - which call paths of two known profiles are marked. */
#include "views/diff/paths.h"
#include "support/known.h"
#include "support/support.h"

#include <math.h>

struct stack {
    const char *names;
    guint64 samples[HC_SIDES];
};

/* In `marked`, a path's function is followed by * if its own time changed, and + if its total did.
 */
static const struct {
    struct stack stacks[6];
    const char *marked;
} cases[] = {
    /* Of a function's two callers, one gives it more to do. */
    {{{"main|load|parse", {500, 1000}},
      {"main|check|parse", {500, 520}},
      {"main|rest", {9000, 9000}}},
     "load+ load|parse*+ "},
    /* Each has too few samples to show by itself that it is slower. */
    {{{"main|a|f", {25, 45}},
      {"main|b|f", {25, 45}},
      {"main|c|f", {25, 45}},
      {"main|d|f", {25, 45}},
      {"main|e|f", {25, 24}},
      {"main|rest", {9000, 9000}}},
     "a|f* b|f* c|f* d|f* "},
    /* A function that is as fast as before, and has another caller. */
    {{{"main|old_way|parse", {500, 0}},
      {"main|new_way|parse", {0, 500}},
      {"main|rest", {900, 900}}},
     "old_way+ old_way|parse+ new_way+ new_way|parse+ "},
    /* Only the first is too large to have been missed by chance. */
    {{{"main|vanished", {200, 0}}, {"main|rare", {2, 0}}, {"main|rest", {9000, 9000}}},
     "main|vanished*+ "},
};

static const char *name_of(const struct hc_comparison *comparison, const struct hc_path *path)
{
    const struct hc_pair *pair =
        &g_array_index(comparison->pairing.pairs, struct hc_pair, path->pair);

    return (pair->objects[HC_OLD] ?: pair->objects[HC_NEW])->name;
}

START_TEST(a_change_is_marked_where_it_is)
{
    struct hc_profile *runs[HC_SIDES] = {known_empty_profile(), known_empty_profile()};
    g_autoptr(GString) marked = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(cases[_i].stacks) && cases[_i].stacks[i].names; i++)
        for (enum hc_side side = HC_OLD; side < HC_SIDES; side++)
            known_samples(runs[side], cases[_i].stacks[i].names, cases[_i].stacks[i].samples[side],
                          HC_STACK_WHOLE);

    struct hc_comparison *comparison = hc_comparison_new(
        runs[HC_OLD], runs[HC_NEW], (struct hc_comparison_rules){HC_USUAL_NOISE, NAN});
    g_autoptr(GArray) paths = hc_paths_of(comparison);
    for (guint i = 1; i < paths->len; i++) {
        const struct hc_path *path = hc_path_at(paths, i);

        if (!path->self_changed && !path->total_changed)
            continue;
        if (path->self[HC_OLD].count + path->self[HC_NEW].count > 0)
            g_string_append_printf(marked, "%s|",
                                   name_of(comparison, hc_path_at(paths, path->parent)));
        g_string_append_printf(marked, "%s%s%s ", name_of(comparison, path),
                               path->self_changed ? "*" : "", path->total_changed ? "+" : "");
    }
    ck_assert_str_eq(marked->str, cases[_i].marked);
    hc_comparison_free(comparison);
}

TEST_CASE("paths")
{
    tcase_add_loop_test(tests, a_change_is_marked_where_it_is, 0, G_N_ELEMENTS(cases));
}
