/* settings.c - reading and changing settings, by call and by variable. */
#include "target/api/host.h"
#include "target/api/targets.h"

#include <math.h>

static const struct {
    const char *name;
    double initial, good, too_low, too_high;
} settings[] = {
    {"watermark", 0.09, 1, 0, 1.01}, {"halflife", 0.5, 0, -1, INFINITY},
    {"parent2", 0.5, 2, -0.1, 2.1},  {"confidence", 3, 10, -1, 10.5},
    {"unit", 1, 1e-9, 0, INFINITY},  {"total", 0, 12, -1, INFINITY},
    {"hz", 250, 10000, 0, 10001},    {"top", 10, 0, -1, 2e9},
};

START_TEST(a_setting_has_its_default_and_takes_a_new_value)
{
    ck_assert_double_eq(get(settings[_i].name), settings[_i].initial);
    set(settings[_i].name, settings[_i].good);
    ck_assert_double_eq(get(settings[_i].name), settings[_i].good);
}

START_TEST(a_value_out_of_range_is_refused_with_a_message)
{
    const char *name = settings[_i].name;
    g_autofree char *message = g_strdup_printf("hotcharge: %s must be a ", name);

    ck_assert(freopen("messages", "w", stderr));
    ck_assert_int_eq(hotcharge_set(name, settings[_i].too_low), -EINVAL);
    ck_assert_int_eq(hotcharge_set(name, settings[_i].too_high), -EINVAL);
    ck_assert_int_eq(hotcharge_set(name, NAN), -EINVAL);
    ck_assert_double_eq(get(name), settings[_i].initial);
    ck_assert_str_eq(shell("grep -c '^%s' messages", message).out, "3\n");
}

static void append_message(const char *message, void *text)
{
    g_string_append(text, message);
}

START_TEST(a_logger_gets_the_messages)
{
    g_autoptr(GString) text = g_string_new(NULL);

    hotcharge_set_logger(append_message, text);
    ck_assert_int_eq(hotcharge_set("frames", 3), -EINVAL);
    ck_assert_str_eq(text->str, "frames must be native (0), guest (1) or script (2), not 3");
    hotcharge_set_logger(NULL, NULL);
    ck_assert_int_eq(hotcharge_set("budget", -1), -EINVAL);
    assert_lacks(text->str, "budget");
}

START_TEST(only_numeric_settings_can_be_named)
{
    double value = 7;

    ck_assert_int_eq(hotcharge_get("nothing", &value), -ENOENT);
    ck_assert_int_eq(hotcharge_get("jitlog", &value), -EINVAL);
    ck_assert_int_eq(hotcharge_get(NULL, &value), -EINVAL);
    ck_assert_int_eq(hotcharge_get("hz", NULL), -EINVAL);
    ck_assert_double_eq(value, 7);
    ck_assert_int_eq(hotcharge_set("", 1), -ENOENT);
    ck_assert_int_eq(hotcharge_set("report", 1), -EINVAL);
    ck_assert_int_eq(hotcharge_set(NULL, 1), -EINVAL);
}

START_TEST(only_the_rate_is_fixed_while_sampling)
{
    ck_assert_int_eq(hotcharge_start(), 0);
    ck_assert_int_eq(hotcharge_set("hz", 100), -EBUSY);
    ck_assert_double_eq(get("hz"), 250);
    ck_assert_int_eq(hotcharge_set("hz", 250), 0);
    ck_assert_int_eq(hotcharge_set("watermark", 0.5), 0);
    ck_assert_int_eq(hotcharge_stop(), 0);
    ck_assert_int_eq(hotcharge_set("hz", 100), 0);
}

START_TEST(a_linked_program_reads_variables_and_stays_quiet)
{
    build_target("setting", "setting.c", LINKED);

    struct outcome ran = run_target("HOTCHARGE_WATERMARK=' 0.25 ' HOTCHARGE_HZ=1e2 "
                                    "HOTCHARGE_HALFLIFE= ./setting watermark hz halflife");
    ck_assert_str_eq(ran.out, "0.25 100 0.5 not sampling\n");
    ck_assert_str_eq(ran.err, "");
}

START_TEST(a_bad_variable_under_preload_keeps_the_default)
{
    build_target("setting", "setting.c", LINKED);

    struct outcome ran =
        run_target("HOTCHARGE_WATERMARK=9 HOTCHARGE_HZ=fast HOTCHARGE_PARENT2=1 " PRELOADED
                   "./setting watermark hz parent2 2>messages");
    ck_assert_str_eq(ran.out, "0.09 250 1 sampling\n");
    ck_assert_str_eq(
        shell("grep 'must be' messages").out,
        "hotcharge: HOTCHARGE_WATERMARK: watermark must be a number above 0 and at most 1, "
        "not \"9\"; keeping the default\n"
        "hotcharge: HOTCHARGE_HZ: hz must be a number from 1 to 10000, "
        "not \"fast\"; keeping the default\n");
}

TEST_CASE("settings")
{
    tcase_add_loop_test(tests, a_setting_has_its_default_and_takes_a_new_value, 0,
                        G_N_ELEMENTS(settings));
    tcase_add_loop_test(tests, a_value_out_of_range_is_refused_with_a_message, 0,
                        G_N_ELEMENTS(settings));
    tcase_add_test(tests, a_logger_gets_the_messages);
    tcase_add_test(tests, only_numeric_settings_can_be_named);
    tcase_add_test(tests, only_the_rate_is_fixed_while_sampling);
    tcase_add_test(tests, a_linked_program_reads_variables_and_stays_quiet);
    tcase_add_test(tests, a_bad_variable_under_preload_keeps_the_default);
}
