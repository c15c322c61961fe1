/* messages.c - the notes and messages that the troubleshooting page quotes are in the source. */
#include "manual/pages.h"

START_TEST(each_quotation_is_in_the_source)
{
    const char *tables = strstr(page("docs/troubleshooting.md"), "## Notes in a report");
    g_auto(GStrv) quotations = matches("(?:^\\| |\\G, |\\G \\| )`(.+?)`(?=, `| \\|)", tables);
    g_autoptr(GRegex) joints = g_regex_new("\"\\s+\"", 0, 0, NULL);
    g_autofree char *source = g_regex_replace(
        joints, page("src/*/*.[ch] \"$SOURCE_DIR\"/src/*/*/*.[ch]"), -1, 0, "", 0, NULL);

    for (char **quotation = quotations; *quotation; quotation++) {
        g_auto(GStrv) parts = g_strsplit(*quotation, "...", 0);

        for (char **part = parts; *part; part++)
            ck_assert_msg(strstr(source, g_strstrip(*part)), "nothing says \"%s\"", *part);
    }
}

TEST_CASE("messages")
{
    tcase_add_test(tests, each_quotation_is_in_the_source);
}
