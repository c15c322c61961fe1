/* readme.c - the README's commands work, in the order given, and print what it shows. */
#include "manual/pages.h"

/* As if at the top of a clone, after installing. */
#define INSTALLED "export PATH=\"$BUILD_DIR:$PATH\" LD_LIBRARY_PATH=\"$BUILD_DIR/.libs\"; "

/* Commands are indented. So is output, which follows a command that starts with "$ ". */
static GStrv readme_commands(void)
{
    g_autoptr(GRegex) output =
        g_regex_new("^    \\$ (.*\n)(    .*\n)*", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *text = g_regex_replace(output, page("README"), -1, 0, "    \\1", 0, NULL);

    return matches("^    (.+?)(?: +#.*)?$", text);
}

static void assert_looks_like_the_demo(const char *report)
{
    g_autofree char *titles = first_match(page("README"), "^    ( +self .* function)");
    g_autofree char *hottest = first_match(page("README"), " module\n.*? s  (\\w+)");

    ck_assert(g_str_has_prefix(report, "hotcharge: sqlite3, "));
    assert_contains(report, "samples at 250 Hz, 0 lost\n");
    assert_contains(report, titles);
    assert_contains(report, hottest);
}

static void check_command(const char *command)
{
    /* The set-up commands run this test, and tests/install installs. */
    if (g_str_has_prefix(command, "scripts/")) {
        ck_assert_msg(shell("test -x %s", command).status == 0, "%s", command);
        return;
    }
    if (g_str_has_prefix(command, "sudo ")) {
        g_autofree char *target = first_match(command, "make -C build (\\S+)");

        ck_assert_int_eq(shell("grep -q '^%s:' \"$BUILD_DIR/Makefile\"", target).status, 0);
        return;
    }

    struct outcome ran = shell(INSTALLED "%s", command);
    ck_assert_msg(ran.status == 0, "%s: %.2000s", command, ran.err);
    if (strstr(page("scripts/demo"), command))
        assert_looks_like_the_demo(ran.err);
    else if (g_str_has_prefix(command, "LD_PRELOAD="))
        assert_contains(ran.err, " samples at ");
}

START_TEST(the_commands_work)
{
    g_auto(GStrv) commands = readme_commands();

    ck_assert_int_eq(shell("mkdir build && ln -s \"$SOURCE_DIR/scripts\" .").status, 0);
    for (char **command = commands; *command; command++)
        check_command(*command);
}

START_TEST(the_output_shown_is_of_the_demos_command)
{
    g_autofree char *command = first_match(page("README"), "^    \\$ (.*)");

    assert_contains(page("scripts/demo"), command);
}

TEST_CASE("readme")
{
    tcase_add_test(tests, the_commands_work);
    tcase_add_test(tests, the_output_shown_is_of_the_demos_command);
}
