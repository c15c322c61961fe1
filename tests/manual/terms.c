/* terms.c - the manual keeps to the glossary's names, and gives only flags that exist. */
#include "manual/pages.h"

/* These pages describe the source and the log, which have further terms of their own. */
#define USER_PAGES "README $(ls docs/*.md | grep -Ev 'architecture|log-format|benchmarks|glossary')"

static const struct {
    const char *pattern, *name;
} other_names[] = {
    {"`hot now`|heat share|decaying (charge|share)", "heat"},
    {"guest function|code object(?!\\*)|\\ban object\\b", "function"},
    {"\\bthe target\\b|\\bthe host's (signal|handler)", "program"},
    {"(kernel's|the) tick", "kernel tick"},
};

START_TEST(each_thing_has_one_name)
{
    /* Indented lines are the program's own output. */
    g_autofree char *pattern = g_strdup_printf("^(?!    ).*(%s)", other_names[_i].pattern);
    g_setenv("PATTERN", pattern, TRUE);

    struct outcome found = shell("cd \"$SOURCE_DIR\" && grep -niP \"$PATTERN\" " USER_PAGES);
    ck_assert_msg(found.status == 1, "the glossary's name is \"%s\":\n%.2000s%s",
                  other_names[_i].name, found.out, found.err);
}

static void assert_flags_exist(const char *command, const char *flags)
{
    const char *help = shell("\"$HOTCHARGE\" %s --help", command).out;
    g_auto(GStrv) used = matches("(--[a-z][\\w-]*)", flags);

    for (char **flag = used; *flag; flag++) {
        g_autofree char *entry = g_strdup_printf("%s(?![\\w-])", *flag);

        ck_assert_msg(g_regex_match_simple(entry, help, 0, 0), "%s has no %s", command, *flag);
    }
}

START_TEST(each_example_uses_its_commands_flags)
{
    g_auto(GStrv) commands = matches("^  ([a-z]+)  ", shell("\"$HOTCHARGE\" --help").out);

    /* An example's own arguments end at a quote, a pipe or " -- ". */
    for (char **command = commands; *command; command++)
        assert_flags_exist(*command, shell("cd \"$SOURCE_DIR\" && echo --help && "
                                           "grep -ohP 'hotcharge %s \\K((?! -- )[^`|])*' "
                                           "README docs/*.md | grep -v '^-- '",
                                           *command)
                                         .out);
}

TEST_CASE("terms")
{
    tcase_add_loop_test(tests, each_thing_has_one_name, 0, G_N_ELEMENTS(other_names));
    tcase_add_test(tests, each_example_uses_its_commands_flags);
}
