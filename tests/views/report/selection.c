/* selection.c - groupings and filters on known profiles. */
#include "cli/selection.h"
#include "support/known.h"
#include "support/support.h"

/* The known profile, and as much again in a second process, partly in another module. */
static struct hc_profile *two_processes(void)
{
    struct hc_profile *profile = known_profile();
    const struct hc_process *child =
        hc_catalog_add_process(profile->catalog, NULL, 80, "child --fast");
    struct hc_object copy = {.name = "copy",
                             .module = hc_catalog_module(profile->catalog, "libc", "", "")};

    hc_catalog_add_thread(profile->catalog, child, 80, "reader");
    known_samples(profile, "main|parse", 200, HC_STACK_WHOLE);
    hc_catalog_add_thread(profile->catalog, child, 81, "writer");
    known_row(profile, known_call(profile, profile->catalog->nodes->pdata[0], &copy, 0),
              known_weight(300));
    return profile;
}

static const char *const groupings[][2] = {
    {"report --by module", "    self   total  module\n"
                           "   70.0%  100.0%  libdemo.so\n"
                           "   30.0%   30.0%  libc\n"},
    {"report --by thread", "    self     CPU  tid  thread  pid  process\n"
                           "   50.0%  2.00 s   70  first    70  demo\n"
                           "   30.0%  1.20 s   81  writer   80  child --fast\n"
                           "   20.0%  0.80 s   80  reader   80  child --fast\n"},
    {"report --by process --top 1",
     "    self     CPU  pid  process\n"
     "   50.0%  2.00 s   70  demo\n"
     "  and 50.0% in 1 more process\n"
     "  note: these times are from samples, which miss short processes: the kernel's figures for "
     "each process are not in this profile\n"},
};

START_TEST(groups_add_up)
{
    known_write_log(two_processes());
    ck_assert_str_eq(known_view(groupings[_i][0]), groupings[_i][1]);
}

START_TEST(groups_come_as_json)
{
    known_write_log(two_processes());

    json_t *report = shell_json("\"$HOTCHARGE\" report --json --by thread log");
    json_t *second = json_array_get(json_object_get(report, "threads"), 1);
    ck_assert_double_eq(number_at(second, "tid"), 81);
    ck_assert_double_eq(number_at(second, "samples"), 300);
    ck_assert_double_eq(number_at(second, "self"), 0.3);
}

static const struct {
    const char *flags;
    double samples;
    double in_parse;
} filters[] = {
    {"--focus walk", 250, 100},
    {"--ignore walk", 750, 400},
    {"--focus parse --ignore walk", 400, 400},
    {"--focus walk --focus copy", 550, 100},
    {"--ignore walk --ignore copy", 450, 400},
    {"--thread reader --thread ' 81'", 500, 200},
    {"--process demo --process 80", 1000, 500},
    {"--focus ' walk '", 250, 100},
    {"--focus 'walk(int, char (*)[2])'", 250, 100},
    {"--thread reader", 200, 200},
    {"--thread 81", 300, 0},
    {"--process child", 500, 200},
    {"--process 70 --focus parse", 300, 300},
    {"--process demo --thread writer", 0, 0},
};

START_TEST(filters_keep_what_they_name)
{
    known_write_log(two_processes());

    json_t *report = shell_json("\"$HOTCHARGE\" report --json %s log", filters[_i].flags);
    ck_assert_double_eq(number_at(report, "samples"), filters[_i].samples);
    ck_assert_double_eq(function_value(report, "parse", "samples"), filters[_i].in_parse);
}

START_TEST(adjacent_time_ranges_share_no_sample)
{
    struct hc_selection halves[] = {{.to_ns = 2000}, {.from_ns = 2000}};
    struct hc_profile *profile = known_profile();

    for (guint i = 0; i < profile->sum.samples->len; i++)
        g_array_index(profile->sum.samples, struct hc_sample, i).time_ns = 1000ULL * i;
    ck_assert(hc_selection_apply(&halves[_i], profile, NULL));
    ck_assert_uint_eq(profile->sum.sampled.count, _i == 0 ? 400 : 100);
}

static const char *const views[] = {"report --tree",      "report --by line",
                                    "report --by module", "report --by thread",
                                    "report --inline",    "report --by process"};

START_TEST(a_run_with_no_samples_has_empty_views)
{
    known_write_log(known_empty_profile());
    assert_contains(known_view(views[_i]), "none was taken");
    ck_assert_double_eq(number_at(shell_json("\"$HOTCHARGE\" %s --json log", views[_i]), "samples"),
                        0);
}

TEST_CASE("selection")
{
    tcase_add_loop_test(tests, groups_add_up, 0, G_N_ELEMENTS(groupings));
    tcase_add_test(tests, groups_come_as_json);
    tcase_add_loop_test(tests, filters_keep_what_they_name, 0, G_N_ELEMENTS(filters));
    tcase_add_loop_test(tests, adjacent_time_ranges_share_no_sample, 0, 2);
    tcase_add_loop_test(tests, a_run_with_no_samples_has_empty_views, 0, G_N_ELEMENTS(views));
}
