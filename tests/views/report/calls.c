/* calls.c - callers, callees and the call tree of known profiles. */
#include "support/known.h"
#include "support/support.h"

START_TEST(callers_share_out_the_total)
{
    known_write_log(known_profile());
    ck_assert_str_eq(known_view("report --callers parse"),
                     "callers of parse: 60.0% self, 60.0% total\n"
                     "   total   of it  function  module\n"
                     "   40.0%   66.7%  main      libdemo.so\n"
                     "   20.0%   33.3%  walk      libdemo.so\n");
    assert_contains(known_view("report --callers parse --top 1"), "and 20.0% in 1 more caller\n");
    assert_contains(known_view("report --callers main"), "  100.0%  100.0%  (no caller)\n");
}

START_TEST(recursion_counts_once)
{
    known_write_log(known_profile());
    ck_assert_str_eq(known_view("report --callers walk"),
                     "callers of walk: 30.0% self, 50.0% total\n"
                     "   total   of it  recursive  function  module\n"
                     "   50.0%  100.0%             main      libdemo.so\n"
                     "                      50.0%  walk      libdemo.so\n");
    ck_assert_str_eq(known_view("report --callees walk"),
                     "callees of walk: 30.0% self, 50.0% total\n"
                     "   total   of it  recursive  function  module\n"
                     "   30.0%   60.0%             (self)\n"
                     "   20.0%   40.0%             parse     libdemo.so\n"
                     "                      50.0%  walk      libdemo.so\n");
}

START_TEST(mutual_recursion_counts_once)
{
    struct hc_profile *profile = known_empty_profile();

    known_samples(profile, "main|eval|call|eval|call|eval", 60, HC_STACK_WHOLE);
    known_samples(profile, "main|eval|call|eval|call", 40, HC_STACK_WHOLE);
    known_write_log(profile);

    json_t *report = shell_json("\"$HOTCHARGE\" report --json --callees eval log");
    json_t *callees = json_object_get(report, "callees");
    ck_assert_double_eq(number_at(json_object_get(report, "function"), "total"), 1);
    ck_assert_double_eq(number_at(json_object_get(report, "function"), "self"), 0.6);
    ck_assert_uint_eq(json_array_size(callees), 1);
    ck_assert_double_eq(number_at(json_array_get(callees, 0), "total"), 0.4);
    ck_assert_double_eq(number_at(json_array_get(callees, 0), "recursive"), 0.6);
}

START_TEST(the_closest_kind_of_name_wins)
{
    struct hc_profile *profile = known_empty_profile();

    known_samples(profile, "main|ns::run<int>", 30, HC_STACK_WHOLE);
    known_samples(profile, "main|ns::run<long>", 20, HC_STACK_WHOLE);
    known_samples(profile, "main|ns::run_all|Less<int>::operator()", 50, HC_STACK_WHOLE);
    known_write_log(profile);
    assert_contains(known_view("report --callers run"), "and 1 more of that name: 50.0% self");
    assert_contains(known_view("report --callers 'run<long>'"), "ns::run<long>: 20.0% self");
    assert_contains(known_view("report --callers 'Less::operator()'"), "  ns::run_all  ");
    assert_contains(known_view("report --callers _all"), "ns::run_all: 0.0% self, 50.0% total");
}

START_TEST(the_tree_folds_recursion_and_keeps_cut_stacks_apart)
{
    struct hc_profile *profile = known_profile();

    known_samples(profile, "main|tiny", 5, HC_STACK_WHOLE);
    known_samples(profile, "main|parse", 395, HC_STACK_WHOLE);
    known_samples(profile, "main", 100, HC_STACK_BROKEN);
    known_write_log(profile);
    assert_contains(known_view("report --tree"),
                    "   total    self  function                module\n"
                    "   90.0%    5.0%  main                    libdemo.so\n"
                    "   59.5%   59.5%    parse                 libdemo.so\n"
                    "   25.0%   15.0%    walk [recursive]      libdemo.so\n"
                    "   10.0%   10.0%      parse               libdemo.so\n"
                    "   10.0%   10.0%  main [callers unknown]  libdemo.so\n"
                    "  and 1 more call under 1%");
    assert_contains(known_view("report --tree --min-percent 0.5%"), "tiny");

    json_t *tree = json_object_get(shell_json("\"$HOTCHARGE\" report --tree --json log"), "tree");
    ck_assert_uint_eq(json_array_size(tree), 5);
    ck_assert_double_eq(number_at(json_array_get(tree, 3), "parent"), 2);
    ck_assert_double_eq(number_at(json_array_get(tree, 3), "depth"), 3);
    ck_assert_double_eq(number_at(json_array_get(tree, 3), "total"), 0.1);
}

START_TEST(a_deep_tree_stays_narrow)
{
    struct hc_profile *profile = known_empty_profile();
    g_autoptr(GString) stack = g_string_new(NULL);

    for (int i = 0; i < 500; i++)
        g_string_append(stack, "even|odd|");
    known_samples(profile, g_string_append(stack, "last")->str, 100, HC_STACK_WHOLE);
    known_write_log(profile);
    assert_contains(known_view("report --tree"), " [1001] last ");
    ck_assert_str_eq(shell("\"$HOTCHARGE\" report --tree log | awk 'length > 100'").out, "");
}

TEST_CASE("calls")
{
    tcase_add_test(tests, callers_share_out_the_total);
    tcase_add_test(tests, recursion_counts_once);
    tcase_add_test(tests, mutual_recursion_counts_once);
    tcase_add_test(tests, the_closest_kind_of_name_wins);
    tcase_add_test(tests, the_tree_folds_recursion_and_keeps_cut_stacks_apart);
    tcase_add_test(tests, a_deep_tree_stays_narrow);
}
