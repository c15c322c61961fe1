/* usage.c - help, the version, and mistakes on the command line. */
#include "config.h"

#include "base/settings.h"
#include "support/support.h"

START_TEST(help_and_version_go_to_stdout)
{
    struct outcome help = shell("\"$HOTCHARGE\" --help");

    ck_assert_int_eq(help.status, 0);
    ck_assert_str_eq(help.err, "");
    assert_contains(help.out, "\n  report ");
    assert_lacks(help.out, "collect");
    ck_assert_str_eq(shell("\"$HOTCHARGE\" --version").out, PACKAGE_STRING "\n");
}

START_TEST(a_command_has_one_help_however_it_is_asked_for)
{
    struct outcome help = shell("\"$HOTCHARGE\" report --help");

    ck_assert_int_eq(help.status, 0);
    assert_contains(help.out, "--top N");
    ck_assert_str_eq(shell("\"$HOTCHARGE\" help report").out, help.out);
    ck_assert_str_eq(shell("\"$HOTCHARGE\" report -h").out, help.out);
}

START_TEST(every_help_fits_80_columns_and_has_its_flags_under_headings)
{
    const char *helps = shell("\"$HOTCHARGE\" help | tee overview && "
                              "for command in $(sed -n 's/^  \\([a-z]*\\)   .*/\\1/p' overview); "
                              "do \"$HOTCHARGE\" help $command; done")
                            .out;
    g_auto(GStrv) lines = g_strsplit(helps, "\n", 0);
    bool is_under_heading = false;

    assert_contains(helps, "Usage: hotcharge traces");
    for (char **line = lines; *line; line++) {
        ck_assert_msg(strlen(*line) <= 80, "too wide: %s", *line);
        if (**line != ' ')
            is_under_heading = g_str_has_suffix(*line, ":");
        else if (g_str_has_prefix(*line + strspn(*line, " "), "-"))
            ck_assert_msg(is_under_heading, "no heading: %s", *line);
    }
}

START_TEST(run_has_a_flag_for_each_variable)
{
    const char *help = shell("\"$HOTCHARGE\" run --help").out;

    for (int id = 0; id < HC_SETTINGS; id++) {
        g_autofree char *flag = g_strdup_printf("  --%s ", hc_settings[id].name);

        ck_assert_msg(!strstr(help, flag) == !hc_settings[id].variable, "%s", flag);
    }
    assert_contains(help, "(a number from 1 to 10000; default 250)");
}

static const char *const mistakes[][2] = {
    {"", "no command given"},
    {"repot", "unknown command 'repot'"},
    {"'\033[2J'", "unknown command '\\x1b[2J'"},
    {"--jsn", "unknown option '--jsn'"},
    {"true", "use `hotcharge run -- true`"},
    {"-- true", "use `hotcharge run -- PROGRAM`"},
    {"run --jitlog same --report same true", "cannot both go to same"},
    {"annotate a.jitlog main", "the function first"},
    {"help repot", "unknown command 'repot'"},
    {"report", "report needs a log"},
    {"report log --jsn", "unknown option '--jsn'"},
    {"report -x log", "unknown option '-x'"},
    {"report log --top", "--top needs a value"},
    {"report --json=yes log", "--json takes no value"},
    {"report --top -1 log", "top must be a whole number"},
    {"report --by file log", "--by needs function, line, module, thread, process or program"},
    {"report --tree --callers main log", "only one of"},
    {"report --callers '' log", "--callers needs a name"},
    {"report --tree --top 3 log", "--min-percent"},
    {"report --tree --min-percent nan log", "from 0 to 100"},
    {"report --from 2 --to 1s log", "--to must be later than --from"},
    {"report --from soon log", "--from needs a time"},
    {"report $(yes -- --focus=a | head -65) log", "at most 64 times"},
    {"annotate log", "annotate needs a function, then a log"},
    {"annotate main log --context -1", "--context needs a whole number"},
    {"annotate main log --asm --binary absent", "'absent' is not one"},
    {"annotate main log --binary /bin/sh", "only for --asm"},
    {"annotate main log --asm --time wall", "leave out --time"},
    {"annotate main log --source-dir absent", "'absent' is not one"},
    {"run --watermark 2 -- true", "watermark must be a number above 0 and at most 1"},
};

START_TEST(a_mistake_is_named_and_exits_2)
{
    struct outcome outcome = shell("\"$HOTCHARGE\" %s", mistakes[_i][0]);

    ck_assert_int_eq(outcome.status, 2);
    ck_assert_str_eq(outcome.out, "");
    ck_assert(g_str_has_prefix(outcome.err, "hotcharge: "));
    assert_contains(outcome.err, mistakes[_i][1]);
}

START_TEST(run_says_once_that_nothing_can_fire)
{
    const char *count = "sh -c '/bin/true; /bin/true' 2>&1 | grep -c 'no sample can fire'";

    ck_assert_str_eq(shell("\"$HOTCHARGE\" run --halflife 0.01 %s", count).out, "1\n");
    ck_assert_str_eq(shell("HOTCHARGE_HALFLIFE=0.01 \"$HOTCHARGE\" run %s", count).out, "1\n");
    ck_assert_str_eq(shell("HOTCHARGE_HALFLIFE=0.01 \"$HOTCHARGE\" run --halflife 1 %s", count).out,
                     "0\n");
}

TEST_CASE("usage")
{
    tcase_add_test(tests, help_and_version_go_to_stdout);
    tcase_add_test(tests, a_command_has_one_help_however_it_is_asked_for);
    tcase_add_test(tests, every_help_fits_80_columns_and_has_its_flags_under_headings);
    tcase_add_test(tests, run_has_a_flag_for_each_variable);
    tcase_add_loop_test(tests, a_mistake_is_named_and_exits_2, 0, G_N_ELEMENTS(mistakes));
    tcase_add_test(tests, run_says_once_that_nothing_can_fire);
}
