/* pairs.c - which functions of two builds are the same. */
#include "views/diff/pairs.h"
#include "support/known.h"
#include "support/support.h"

struct function {
    const char *name;
    const char *module;
    const char *build_id;
    const char *file;
    guint64 samples;
};

enum { MOST_FUNCTIONS = 3 };

static const struct {
    struct function runs[HC_SIDES][MOST_FUNCTIONS];
    const char *pairs; /* old and new samples, with a star for a pool */
} cases[] = {
    /* Rebuilt elsewhere, under another name. */
    {{{{"f", "v1", "aa", "/one/f.c", 1}}, {{"f", "v2", "bb", "/two/f.c", 2}}}, "1>2 "},
    /* Moved to another file, or to a library; or built without debug information. */
    {{{{"f", "p", "aa", "f.c", 2}, {"g", "p", "aa", "g.c", 1}},
      {{"f", "p", "bb", "", 3}, {"g", "libg.so", "cc", "h.c", 4}}},
     "2>3 1>4 "},
    /* Namesakes in two files or two modules stay apart, and overloads add up. */
    {{{{"f", "p", "aa", "a.c", 2}, {"f", "p", "aa", "b.c", 1}},
      {{"f", "p", "bb", "a.c", 3}, {"f", "p", "bb", "b.c", 4}, {"f", "p", "bb", "b.c", 5}}},
     "2>3 1>9 "},
    {{{{"f", "liba.so.1", "aa", "", 2}, {"f", "libb.so.1", "bb", "", 1}},
      {{"f", "libb.so.2", "cc", "", 4}, {"f", "liba.so.2", "dd", "", 3}}},
     "2>3 1>4 "},
    {{{{"f", "p", "aa", "", 1}}, {{"g", "p", "bb", "", 2}}}, "1>0 0>2 "},
    {{{{"/a/x.lua:3", "", "", "/a/x.lua", 1}}, {{"/b/x.lua:3", "", "", "/b/x.lua", 2}}}, "1>2 "},
    /* Addresses match within one build, whatever the file is called, and never across builds. */
    {{{{"p+0x10", "p", "aa", "", 2}, {"p+0x20", "p", "aa", "", 1}},
      {{"q+0x10", "q", "aa", "", 3}, {"q+0x20", "q", "aa", "", 4}}},
     "2>3 1>4 "},
    {{{{"p+0x10", "p", "aa", "", 2}, {"p+0x20", "p", "aa", "", 1}},
      {{"p+0x10", "p", "bb", "", 3}, {"p+0x30", "p", "bb", "", 4}}},
     "3>7* "},
    {{{{"a.solver+0x10", "a.solver", "aa", "", 1}}, {{"b+0x10", "b", "bb", "", 2}}}, "1>2* "},
    {{{{"p+0x10", "p", "", "", 1}}, {{"p+0x10", "p", "", "", 2}}}, "1>2* "},
    {{{{"a.so+0x10", "a.so", "aa", "", 1}}, {{"b.so+0x10", "b.so", "bb", "", 2}}}, "1>0 0>2 "},
};

static struct hc_profile *profile_of(const struct function *functions)
{
    struct hc_profile *profile = known_empty_profile();

    for (int i = 0; i < MOST_FUNCTIONS && functions[i].name; i++) {
        const struct function *function = &functions[i];
        struct hc_object like = {
            .name = function->name,
            .module = hc_catalog_module(profile->catalog, function->module, "", function->build_id),
            .file = function->file,
            .line = (guint32)function->samples,
        };

        known_row(profile, known_call(profile, NULL, &like, 0), known_weight(function->samples));
    }
    return profile;
}

START_TEST(functions_are_matched_across_builds)
{
    const struct hc_profile *profiles[] = {profile_of(cases[_i].runs[HC_OLD]),
                                           profile_of(cases[_i].runs[HC_NEW])};
    struct hc_pairing pairing = hc_pairing_of(profiles);
    const GArray *pairs = pairing.pairs;
    g_autoptr(GString) found = g_string_new(NULL);

    for (guint i = 0; i < pairs->len; i++) {
        const struct hc_pair *pair = &g_array_index(pairs, struct hc_pair, i);

        g_string_append_printf(found, "%d>%d%s ", (int)pair->self[HC_OLD].count,
                               (int)pair->self[HC_NEW].count, pair->pooled ? "*" : "");
    }
    ck_assert_str_eq(found->str, cases[_i].pairs);
    hc_pairing_clear(&pairing);
}

TEST_CASE("pairs")
{
    tcase_add_loop_test(tests, functions_are_matched_across_builds, 0, G_N_ELEMENTS(cases));
}
