/* includes.c - a folder includes only itself and those above it in the architecture's table. */
#include "layout/folders.h"

/* Returns the #include lines that name a later folder, or that hide their folder behind "..". */
static char *includes_against_the_order(void)
{
    g_auto(GStrv) folders = all_folders();
    GString *found = g_string_new("");

    for (char **folder = folders; *folder; folder++) {
        g_autofree char *later = g_strjoinv("|", folder + 1);
        struct outcome search =
            shell("grep -H -E '^\\s*#\\s*include\\s*[\"<](\\.\\./|(%s)/[^/]*[\">])' src/%s/*.[ch]",
                  later, *folder);

        ck_assert_str_eq(search.err, "");
        g_string_append(found, search.out);
    }
    return g_string_free(found, FALSE);
}

START_TEST(includes_point_one_way)
{
    g_autofree char *found = includes_against_the_order();

    ck_assert_msg(!*found, "against the order in docs/architecture.md:\n%.2000s", found);
}

START_TEST(an_include_against_the_order_is_found)
{
    shell("echo '#include \"channel/panel.h\"' >src/base/new.h; "
          "echo '#include <cli/logs.h>' >src/views/shared/new.c; "
          "echo '#include \"../../cli/logs.h\"' >src/views/top/new.c");
    g_autofree char *found = includes_against_the_order();

    assert_contains(found, "src/base/new.h");
    assert_contains(found, "src/views/shared/new.c");
    assert_contains(found, "src/views/top/new.c");
}

TEST_CASE("includes")
{
    tcase_add_checked_fixture(tests, copy_sources, NULL);
    tcase_add_test(tests, includes_point_one_way);
    tcase_add_test(tests, an_include_against_the_order_is_found);
}
