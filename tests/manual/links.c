/* links.c - every link leads somewhere, and the README leads to every page. */
#include "manual/pages.h"

#include <stdbool.h>
#include <unistd.h>

static GStrv list_pages(void)
{
    return matches("^(.+)$", shell("cd \"$SOURCE_DIR\" && ls README docs/*.md").out);
}

/* A heading's anchor is its words in lower case, joined by hyphens. */
static bool has_anchor(const char *path, const char *anchor)
{
    g_auto(GStrv) headings = matches("^#+ (.*)", page(path));

    for (char **heading = headings; *heading; heading++) {
        g_autoptr(GString) own = g_string_new("");

        for (const char *letter = *heading; *letter; letter++)
            if (g_ascii_isalnum(*letter) || strchr(" -_", *letter))
                g_string_append_c(own, *letter == ' ' ? '-' : g_ascii_tolower(*letter));
        if (g_str_equal(own->str, anchor))
            return true;
    }
    return false;
}

static void check_link(const char *from, const char *link)
{
    g_auto(GStrv) parts = g_strsplit(link, "#", 2);
    g_autofree char *folder = g_path_get_dirname(from);
    g_autofree char *to = *parts[0] ? g_build_filename(folder, parts[0], NULL) : g_strdup(from);
    g_autofree char *file = g_build_filename(SOURCE_DIR, to, NULL);

    ck_assert_msg(access(file, F_OK) == 0 && (!parts[1] || has_anchor(to, parts[1])),
                  "%s: %s leads nowhere", from, link);
}

START_TEST(every_link_leads_to_a_file_and_heading)
{
    g_auto(GStrv) paths = list_pages();

    for (char **path = paths; *path; path++) {
        const char *text = page(*path);

        if (!strstr(text, "]("))
            continue;
        g_auto(GStrv) links = matches("\\]\\(([^)]+)\\)", text);
        for (char **link = links; *link; link++)
            if (!g_str_has_prefix(*link, "https://"))
                check_link(*path, *link);
    }
}

START_TEST(the_readmes_table_has_every_page)
{
    g_auto(GStrv) paths = list_pages();
    g_auto(GStrv) listed = matches("^\\| \\[.*?\\]\\((.*?)\\)", page("README"));

    for (char **path = paths; *path; path++)
        ck_assert_msg(g_str_equal(*path, "README") || g_strv_contains((void *)listed, *path),
                      "the README's table lacks %s", *path);
}

START_TEST(the_architecture_has_every_folder)
{
    g_auto(GStrv) folders = matches(
        "^(.+)$", shell("cd \"$SOURCE_DIR\"/src && find * -name '*.c' -printf '%%h\\n'").out);
    g_auto(GStrv) listed = matches("^\\| `([\\w/]+)`", page("docs/architecture.md"));

    for (char **folder = folders; *folder; folder++)
        ck_assert_msg(g_strv_contains((void *)listed, *folder), "it lacks src/%s", *folder);
}

TEST_CASE("links")
{
    tcase_add_test(tests, every_link_leads_to_a_file_and_heading);
    tcase_add_test(tests, the_readmes_table_has_every_page);
    tcase_add_test(tests, the_architecture_has_every_folder);
}
