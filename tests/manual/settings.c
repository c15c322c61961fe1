/* settings.c - --help, the man pages and the docs agree with the one table of settings. */
#include "base/settings.h"
#include "manual/pages.h"

static void assert_is_value(const char *text, enum hc_setting_id id, double value)
{
    const struct hc_setting *setting = &hc_settings[id];
    g_autofree char *initial =
        setting->words ? g_strdup(setting->words[(int)value]) : g_strdup_printf("%g", value);

    ck_assert_msg(g_str_equal(text, initial), "%s is %s, not %s", setting->name, initial, text);
}

static void assert_gives_default_and_range(const char *entry, enum hc_setting_id id, double value)
{
    g_autofree char *initial = first_match(entry, "default ([\\w.]+)");

    assert_is_value(initial, id, value);
    assert_contains(entry, hc_settings[id].range);
}

START_TEST(help_has_the_default_and_range)
{
    const char *help = shell("\"$HOTCHARGE\" run --help").out;
    g_autofree char *flag = g_strdup_printf("--%s ", hc_settings[_i].name);

    if (hc_settings[_i].variable) {
        g_autofree char *entry = first_match(help, "(?s)  %s(.*?)^ {0,6}\\S", flag);
        g_autoptr(GRegex) breaks = g_regex_new("\\n +", 0, 0, NULL);
        g_autofree char *unwrapped = g_regex_replace(breaks, entry, -1, 0, " ", 0, NULL);

        assert_gives_default_and_range(unwrapped, _i, hc_setting_default_of_commands(_i));
    } else {
        assert_lacks(help, flag);
    }
}

START_TEST(a_man_page_has_the_variable_default_and_range)
{
    const struct hc_setting *setting = &hc_settings[_i];
    g_autofree char *entry =
        setting->variable
            ? first_match(page("docs/man/hotcharge.1"), "^\\.It Fl -%s .* Ev %s\\b(.*\n.*)",
                          setting->name, setting->variable)
            : first_match(page("docs/man/hotcharge.3"), "^\\.It Cm %s (.*\n.*)", setting->name);

    if (_i < HC_NUMERIC_SETTINGS)
        assert_gives_default_and_range(entry, _i, setting->initial);
}

START_TEST(the_docs_have_the_same_rows)
{
    g_auto(GStrv) rows = matches("^\\| (`.*)", page("docs/settings.md"));

    ck_assert_uint_eq(g_strv_length(rows), HC_SETTINGS);
    for (int id = 0; id < HC_SETTINGS; id++) {
        const struct hc_setting *setting = &hc_settings[id];
        g_autofree char *initial = first_match(rows[id], "^`%s` \\| (.*?) \\|", setting->name);
        g_autofree char *range = first_match(rows[id], "\\|.*?\\| (.*?) \\|");

        ck_assert(!strstr(rows[id], "API only") == !!setting->variable);
        if (id >= HC_NUMERIC_SETTINGS)
            continue;
        assert_is_value(initial, id, setting->initial);

        g_auto(GStrv) given = matches("(above|\\d+)", range);
        g_auto(GStrv) bounds = matches("(above|\\d+)", setting->range);
        ck_assert_msg(g_strv_equal((void *)given, (void *)bounds), "%s", rows[id]);
    }
}

TEST_CASE("settings")
{
    tcase_add_loop_test(tests, help_has_the_default_and_range, 0, HC_NUMERIC_SETTINGS);
    tcase_add_loop_test(tests, a_man_page_has_the_variable_default_and_range, 0, HC_SETTINGS);
    tcase_add_test(tests, the_docs_have_the_same_rows);
}
