/* man_pages.c - the man pages have the program's flags and the header's names, and no others. */
#include "manual/pages.h"

static void assert_all_among(GStrv names, GStrv others, const char *where)
{
    for (char **name = names; *name; name++)
        ck_assert_msg(g_strv_contains((void *)others, *name), "%s lacks %s", where, *name);
}

/* A command's section, the sections that it refers to, and the flag that all commands have. */
static char *text_for(const char *command)
{
    static const char *const shared[] = {"FILTER OPTIONS", "SETTINGS"};
    const char *manual = page("docs/man/hotcharge.1");
    g_autofree char *own = first_match(manual, "(?s)^\\.Ss %s (.*?)^\\.S[sh]", command);
    GString *text = g_string_new(own);

    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++) {
        g_autofree char *section = first_match(manual, "(?s)^\\.Sh %s$(.*?)^\\.Sh", shared[i]);

        if (strstr(own, shared[i]))
            g_string_append(text, section);
    }
    return g_string_free(g_string_append(text, "Fl h , Fl -help\n"), FALSE);
}

START_TEST(each_command_has_the_same_flags_in_its_help_and_in_the_man_page)
{
    g_auto(GStrv) commands = matches("^  ([a-z]+)  ", shell("\"$HOTCHARGE\" --help").out);

    for (char **command = commands; *command; command++) {
        g_autofree char *text = text_for(*command);
        g_auto(GStrv) documented = matches("\\bFl (-?\\w[\\w-]*)", text);
        g_auto(GStrv) offered = matches("(?:^ {2,6}|^  -\\w, |\\G, )-(-?\\w[\\w-]*)",
                                        shell("\"$HOTCHARGE\" %s --help", *command).out);
        g_autofree char *section = g_strdup_printf("the man page on %s", *command);

        assert_all_among(offered, documented, section);
        assert_all_among(documented, offered, *command);
    }
}

START_TEST(the_calls_and_constants_are_the_headers)
{
    const char *header = page("include/hotcharge.h");
    const char *manual = page("docs/man/hotcharge.3");
    g_auto(GStrv) calls = matches("^(?:HOTCHARGE_API|static inline) \\w+ (\\w+)\\(", header);
    g_auto(GStrv) documented_calls = matches("^\\.It Ft \\w+ Fn (\\w+)", manual);
    g_auto(GStrv) constants = matches("\\b(HOTCHARGE_(?!H\\b|API\\b)\\w+)", header);
    g_auto(GStrv) documented_constants = matches("Dv (HOTCHARGE_\\w+)", manual);

    assert_all_among(calls, documented_calls, "hotcharge(3)");
    assert_all_among(documented_calls, calls, "the header");
    assert_all_among(constants, documented_constants, "hotcharge(3)");
    assert_all_among(documented_constants, constants, "the header");
}

/* Style is left out: it asks that each page referred to be installed. */
START_TEST(mandoc_has_no_warning)
{
    struct outcome lint = shell("mandoc -T lint -W warning \"$SOURCE_DIR\"/docs/man/*");

    ck_assert_msg(lint.status == 0, "%s%s", lint.out, lint.err);
}

TEST_CASE("man_pages")
{
    tcase_add_test(tests, each_command_has_the_same_flags_in_its_help_and_in_the_man_page);
    tcase_add_test(tests, the_calls_and_constants_are_the_headers);
    tcase_add_test(tests, mandoc_has_no_warning);
}
