/* settings.c - the table of settings, and values as people type them. */
#include "common/setting_text.h"
#include "support/support.h"

struct typed {
    enum hc_setting_id id;
    const char *text;
    double value;
};

static const struct typed good[] = {
    {HC_ROTATE, "1h30m", 5400},
    {HC_ROTATE, " 2 Hours\r\n", 7200},
    {HC_DURATION, "1 min 2 s 500ms", 62.5},
    {HC_WATERMARK, "1", 1},
    {HC_WATERMARK, ".25", 0.25},
    {HC_HALFLIFE, "0", 0},
    {HC_PARENT2, "+2", 2},
    {HC_HZ, " 1e3\r\n", 1000},
    {HC_TOP, "010", 10},
    {HC_WATERMARK, "9%", 0.09},
    {HC_HALFLIFE, "200 ms", 0.2},
    {HC_HALFLIFE, "2s", 2},
    {HC_BUDGET, "0.5s", 500},
    {HC_HZ, "2kHz", 2000},
};

static const struct typed bad[] = {
    {HC_ROTATE, "1h30", 0},    {HC_ROTATE, "30m1h", 0},  {HC_ROTATE, "1h-30m", 0},
    {HC_ROTATE, "-0h30m", 0},  {HC_ROTATE, "1 30s", 0},  {HC_WATERMARK, "0", 0},
    {HC_WATERMARK, "1.01", 0}, {HC_WATERMARK, "0,5", 0}, {HC_WATERMARK, "101%", 0},
    {HC_HALFLIFE, "5%", 0},    {HC_HALFLIFE, "s", 0},    {HC_HALFLIFE, "-1", 0},
    {HC_HALFLIFE, "inf", 0},   {HC_HALFLIFE, "nan", 0},  {HC_HALFLIFE, "", 0},
    {HC_HALFLIFE, " ", 0},     {HC_HZ, "10001", 0},      {HC_HZ, "1 000", 0},
    {HC_TOP, "2.5", 0},        {HC_TOP, "1e99", 0},      {HC_TOP, "\033[2J", 0},
};

START_TEST(a_good_value_is_read)
{
    char message[200];
    double value = -1;

    ck_assert(hc_setting_parse(good[_i].id, good[_i].text, &value, message, sizeof message));
    ck_assert_double_eq(value, good[_i].value);
}

START_TEST(a_bad_value_changes_nothing_and_its_message_gives_the_range)
{
    char message[200];
    double value = -1;

    ck_assert(!hc_setting_parse(bad[_i].id, bad[_i].text, &value, message, sizeof message));
    ck_assert_double_eq(value, -1);
    assert_contains(message, hc_settings[bad[_i].id].name);
    assert_contains(message, hc_settings[bad[_i].id].range);
    assert_lacks(message, "\033");
}

START_TEST(each_setting_has_one_name_and_a_default_in_range)
{
    for (int id = 0; id < HC_SETTINGS; id++) {
        const struct hc_setting *setting = &hc_settings[id];
        g_autofree char *capitals = g_ascii_strup(setting->name, -1);
        g_autofree char *variable = g_strconcat("HOTCHARGE_", capitals, NULL);

        ck_assert_int_eq(hc_setting_find(setting->name), id);
        ck_assert_int_eq(hc_setting_accepts(id, setting->initial), id < HC_NUMERIC_SETTINGS);
        if (setting->variable)
            ck_assert_str_eq(setting->variable, variable);
    }
    ck_assert_int_eq(hc_setting_find("water"), -1);
}

START_TEST(settings_that_can_never_fire_give_a_warning)
{
    double values[HC_NUMERIC_SETTINGS] = {[HC_CONFIDENCE] = 3, [HC_HALFLIFE] = 0.5, [HC_HZ] = 12};

    ck_assert_ptr_null(hc_settings_warning(values));
    values[HC_HZ] = 11;
    ck_assert_ptr_nonnull(hc_settings_warning(values));
    values[HC_CONFIDENCE] = 0;
    ck_assert_ptr_null(hc_settings_warning(values));
}

TEST_CASE("settings")
{
    tcase_add_loop_test(tests, a_good_value_is_read, 0, G_N_ELEMENTS(good));
    tcase_add_loop_test(tests, a_bad_value_changes_nothing_and_its_message_gives_the_range, 0,
                        G_N_ELEMENTS(bad));
    tcase_add_test(tests, each_setting_has_one_name_and_a_default_in_range);
    tcase_add_test(tests, settings_that_can_never_fire_give_a_warning);
}
