/* recordings.c - logs of a part of a run, and the objects that stand for Python's functions. */
#include "target/api/host.h"

#include <errno.h>

static double samples_in(const char *log, const char *function)
{
    json_t *report = shell_json("\"$HOTCHARGE\" report --json %s", log);

    ck_assert(json_is_true(json_object_get(report, "complete")));
    return function_value(report, function, "samples");
}

START_TEST(each_recording_has_its_own_stretch)
{
    hotcharge_code code = new_code("work");

    charge(code, 1);
    int first = hotcharge_record_begin("first");
    charge(code, 1);
    int second = hotcharge_record_begin("second");
    charge(code, 1);
    ck_assert_int_eq(hotcharge_record_end(first), 0);
    charge(code, 1);
    charge(code, 1);
    ck_assert_int_eq(hotcharge_record_end(second), 0);
    ck_assert_double_eq(samples_in("first", "work"), 2);
    ck_assert_double_eq(samples_in("second", "work"), 3);
    ck_assert_int_eq(hotcharge_record_end(first), -ENOENT);
    ck_assert_int_eq(hotcharge_record_end(0), -ENOENT);
    ck_assert_int_eq(hotcharge_record_begin(NULL), -EINVAL);
}

START_TEST(a_script_is_known_by_its_source_and_counts_its_callees)
{
    hotcharge_code outer = 0, inner = 0, again = 0;
    struct hotcharge_stats stats;
    char file[8];
    int line = 0;

    ck_assert_int_eq(hotcharge_code_of_script("f", "app.py", 1, &outer), 0);
    ck_assert_int_eq(hotcharge_code_of_script("f", "app.py", 9, &inner), 0);
    ck_assert_int_eq(hotcharge_code_of_script("f", "app.py", 1, &again), 0);
    ck_assert(outer == again && outer != inner);
    ck_assert_int_eq(hotcharge_code_unregister(outer), -EINVAL);
    ck_assert_int_eq(hotcharge_code_source(inner, file, sizeof file, &line), 6);
    ck_assert_str_eq(file, "app.py");
    ck_assert_int_eq(line, 9);

    ck_assert_int_eq(hotcharge_charge((hotcharge_code[]){inner, outer, outer}, 3, 5), 0);
    ck_assert_int_eq(hotcharge_code_stats(outer, &stats, sizeof stats), 0);
    ck_assert_double_eq(stats.total_ms, 5);
    ck_assert_double_eq(stats.interpreted_ms, 0);
}

TEST_CASE("recordings")
{
    tcase_add_test(tests, each_recording_has_its_own_stretch);
    tcase_add_test(tests, a_script_is_known_by_its_source_and_counts_its_callees);
}
