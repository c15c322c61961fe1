/* programs.c - the kernel's figures for each program of a real tree. */
#include "collector/target.h"

static json_t *programs_in(const char *logs)
{
    return shell_json("\"$HOTCHARGE\" report --json --by program %s", logs);
}

static double value_of(const json_t *report, const char *program, const char *key)
{
    const json_t *rows = json_object_get(report, "programs");

    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!strcmp(json_string_value(json_object_get(json_array_get(rows, i), "name")), program))
            return number_at(json_array_get(rows, i), key);
    return 0;
}

START_TEST(short_processes_are_counted_and_have_the_trees_time)
{
    /* bash forks before it execs, and dash uses vfork(). */
    const char *program = _i ? "bash" : "sh";
    struct outcome run = shell(RUN "--jitlog log %s -c 'for i in $(seq 60); do /bin/true; env "
                                   "false; done; exit 0'",
                               program);
    json_t *report = programs_in("log");

    ck_assert_double_eq(value_of(report, "true", "count"), 60);
    ck_assert_double_eq(value_of(report, "env", "count"), 60);
    ck_assert_double_eq(value_of(report, "false", "count"), 60);
    ck_assert_double_eq(value_of(report, program, "count"), 1);
    ck_assert_double_lt(number_at(report, "unknown_seconds"),
                        0.05 * number_at(report, "cpu_seconds"));
    assert_contains(run.err, "count  program\n");
    assert_lacks(run.err, "static or setuid");
    assert_contains(shell("\"$HOTCHARGE\" export --format flamegraph -o - log").out,
                    "{\"name\":\"true\",\"kind\":\"program\"}");
}

START_TEST(each_program_gets_its_own_time_however_it_ends)
{
    build_target("target", "");
    build_target("static", "-static");
    shell("cp target killed; cp target 'two words'; mkdir logs");
    shell(RUN "%s bash -c '\"./two words\" spin 100; ./killed spin 200 9; ./static spin 300; "
              "sleep 0.3; exec ./target spin 100'",
          _i ? "--rotate 1s --jitlog logs/%t" : "--jitlog logs/all");
    json_t *report = programs_in("logs/*");

    ck_assert_double_eq_tol(value_of(report, "two words", "cpu_seconds"), 0.1, 0.04);
    ck_assert_double_eq_tol(value_of(report, "killed", "cpu_seconds"), 0.2, 0.04);
    ck_assert_double_eq_tol(value_of(report, "static", "cpu_seconds"), 0.3, 0.06);
    ck_assert_double_eq_tol(value_of(report, "target", "cpu_seconds"), 0.1, 0.04);
    ck_assert_double_ge(value_of(report, "sleep", "wall_seconds"), 0.3);
    ck_assert_double_ge(value_of(report, "bash", "wall_seconds"), 0.9);
    ck_assert_double_eq(value_of(report, "bash", "count"), 1);
    ck_assert_double_eq(value_of(report, "static", "count"), 1);
}

START_TEST(programs_too_short_to_catch_are_counted_through_their_parent)
{
    skip_unless_perf_is_allowed();
    shell("echo 'int main(void) {}' | cc -static -xc -o brief -");
    shell(RUN "--jitlog log %s -c './brief; ./brief; sleep 0.8; for i in $(seq 20); do ./brief; "
              "done; exit 0'",
          _i ? "bash" : "sh");
    json_t *report = programs_in("log");

    ck_assert_double_ge(value_of(report, "brief", "count"), 20);
    ck_assert_double_le(value_of(report, "brief", "count"), 22);
    ck_assert_double_lt(value_of(report, "brief", "wall_seconds"),
                        number_at(report, "wall_seconds") - 0.25);
}

START_TEST(a_failed_exec_is_no_run_and_one_process_has_no_table)
{
    struct outcome run = shell(RUN "--jitlog log bash -c 'shopt -s execfail; exec /dev/null; :'");

    ck_assert_int_eq(json_array_size(json_object_get(programs_in("log"), "programs")), 1);
    assert_lacks(run.err, "count  program");
}

TEST_CASE("programs")
{
    tcase_add_loop_test(tests, short_processes_are_counted_and_have_the_trees_time, 0, 2);
    tcase_add_loop_test(tests, each_program_gets_its_own_time_however_it_ends, 0, 2);
    tcase_add_loop_test(tests, programs_too_short_to_catch_are_counted_through_their_parent, 0, 2);
    tcase_add_test(tests, a_failed_exec_is_no_run_and_one_process_has_no_table);
}
