/* hot_lines.c - finding the hottest line. */
#include "base/hot_lines.h"

#include "support/support.h"

START_TEST(a_hot_line_is_found_among_many)
{
    struct hc_hot_lines lines = {0};

    hc_hot_lines_add(&lines, 0, 100);
    ck_assert_uint_eq(hc_hottest_line(&lines), 0);
    for (int i = 0; i < 1000; i++)
        hc_hot_lines_add(&lines, i % 10 < 3 ? 7 : 100 + i, 4);
    ck_assert_uint_eq(hc_hottest_line(&lines), 7);
}

START_TEST(a_new_loop_overtakes_one_that_ran_for_an_hour)
{
    struct hc_hot_lines lines = {0};

    for (int i = 0; i < 3600 * 250; i++)
        hc_hot_lines_add(&lines, 7, 4);
    for (int i = 0; i < 260; i++)
        hc_hot_lines_add(&lines, 9, 4);
    ck_assert_uint_eq(hc_hottest_line(&lines), 9);
}

TEST_CASE("hot_lines")
{
    tcase_add_test(tests, a_hot_line_is_found_among_many);
    tcase_add_test(tests, a_new_loop_overtakes_one_that_ran_for_an_hour);
}
