/* pypy.c - hotcharge traces on real logs from PyPy 7.3.11. */
#include "support/support.h"

#define TRACES "\"$HOTCHARGE\" traces "
#define LOOPS "\"$SOURCE_DIR/tests/model/jitlog/pypy/loops.jitlog\""
#define CALLS "\"$SOURCE_DIR/tests/model/jitlog/pypy/calls.jitlog.gz\""

/*
 * Each row is: count, iterations, id, type, aborted, parent, operations in the three stages, scope
 * and line. The values come from vmprof's jitlog parser and a plain scan of the counters.
 */
static const char loops[] = "6757 0 2 bridge false 1 25 13 14 checksum 4\n"
                            "3595 0 3 bridge false 1 37 22 23 checksum 4\n"
                            "458 48499 1 loop false - 110 78 82 checksum 3\n"
                            "1 28957 4 loop false - 228 64 68 series 18\n";
static const char calls[] = "95415 5865 12 bridge false - 145 131 193 step 21\n"
                            "5464 0 13 bridge false 12 146 97 179 too_long 26\n"
                            "5264 0 14 bridge false 13 146 97 179 too_long 26\n"
                            "5030 0 15 bridge false 14 146 97 179 too_long 26\n"
                            "4830 0 16 bridge false 15 79 43 74 too_long 26\n"
                            "2798 0 2 bridge false - 26 16 20 warm 6\n"
                            "1779 0 9 bridge false 8 41 9 12 flipping 44\n"
                            "1627 0 6 bridge false 5 74 24 26 swapping 37\n"
                            "970 0 3 bridge false - 912 139 172 depth 10\n"
                            "353 3605 5 loop false - 174 67 73 swapping 36\n"
                            "201 3958 8 loop false - 73 34 39 flipping 43\n"
                            "1 18958 4 loop false - 56 36 40 größe 16\n"
                            "0 0 7 loop true - 146 - - - -\n"
                            "0 0 10 loop true - 208 - - - -\n"
                            "0 0 11 loop true - 208 - - - -\n";

static void append_value(GString *row, const json_t *value)
{
    g_autofree char *dumped = json_dumps(value, JSON_ENCODE_ANY);
    const char *text = json_is_string(value) ? json_string_value(value) : dumped;

    g_string_append_printf(row, "%s ", value && !json_is_null(value) ? text : "-");
}

static const struct {
    const char *command;
    const char *rows;
} readings[] = {
    {TRACES "--json " LOOPS, loops},
    {TRACES "--json " CALLS, calls},
    {"cat " CALLS " | " TRACES "--json -", calls},
    {"mkfifo pipe; cat " LOOPS " >pipe & " TRACES "--json pipe", loops},
    {"{ head -c 999 " LOOPS " | gzip; tail -c +1000 " LOOPS " | gzip; head -c 9 /dev/zero; } "
     "| " TRACES "--json -",
     loops},
};

START_TEST(the_ranking_is_what_the_log_holds)
{
    static const char *const keys[] = {"count", "iterations", "id",  "type",  "aborted", "parent",
                                       "noopt", "opt",        "asm", "scope", "line"};
    json_auto_t *json = shell_json("%s", readings[_i].command);
    const json_t *traces = json_object_get(json, "traces");
    g_autoptr(GString) rows = g_string_new(NULL);

    for (size_t i = 0; i < json_array_size(traces); i++) {
        json_t *trace = json_array_get(traces, i);

        json_object_update(trace, json_object_get(trace, "ops"));
        for (size_t key = 0; key < G_N_ELEMENTS(keys); key++)
            append_value(rows, json_object_get(trace, keys[key]));
        rows->str[rows->len - 1] = '\n';
    }
    ck_assert_str_eq(rows->str, readings[_i].rows);
    ck_assert(json_is_false(json_object_get(json, "log_cut")));
}

START_TEST(the_list_places_aborts_and_tells_entries_from_bridges)
{
    const char *list = shell(TRACES CALLS " | tr -s ' '").out;

    assert_contains(list, "15 traces, 3 loops, 7 bridges, 2 entry points, 3 aborted\n");
    assert_contains(list, "\n 95415 5865 12 entry 131 3940 step calls.py:21\n");
    assert_contains(list, "\n 0 10 aborted loop 208 rebinding calls.py:49\n");
    assert_contains(shell(TRACES "--top ' 2' " CALLS).out, "and 13 more");
}

START_TEST(one_trace_shows_its_operations_by_stage)
{
    const char *all = shell(TRACES "--trace 1 " LOOPS).out;
    const char *opt = shell(TRACES "--trace 1 --stage opt " LOOPS).out;

    assert_contains(all, "stage noopt (as recorded): 110 operations");
    assert_contains(all, "another pass");
    assert_contains(all, "stage asm (as compiled): 82 operations");
    assert_lacks(opt, "stage asm");
    assert_contains(opt, "  # checksum loops.py:9\n    guard_nonnull_class(p11, ");
    assert_contains(opt, "    i79 = int_add(i74, 1)\n");
    assert_contains(opt, "(48499 times)\n");
    assert_contains(opt, "-> trace 2  (6757 times)\n");

    json_auto_t *json = shell_json(TRACES "--json --trace 1 --stage asm " LOOPS);
    json_t *operations = NULL;
    ck_assert_int_eq(json_unpack(json, "{s:[{s:{s:o!}}!]}", "traces", "stages", "asm", &operations),
                     0);
    ck_assert_uint_eq(json_array_size(operations), 82);
    ck_assert_double_eq(number_at(json_array_get(operations, 52), "count"), 48499);
}

static const struct {
    const char *command;
    int status;
    const char *words;
} mistakes[] = {
    {TRACES, 2, "needs a log"},
    {TRACES LOOPS " 1", 2, "--trace ID"},
    {TRACES "--trace one " LOOPS, 2, "whole number"},
    {TRACES "--stage opt " LOOPS, 2, "needs --trace"},
    {TRACES "--trace 1 --stage best " LOOPS, 2, "noopt, opt or asm"},
    {TRACES "--trace 9 " LOOPS, 1, "has no trace 9"},
    {"\"$HOTCHARGE\" report " CALLS, 1, "hotcharge traces"},
};

START_TEST(a_mistake_is_explained)
{
    struct outcome outcome = shell("%s", mistakes[_i].command);

    ck_assert_int_eq(outcome.status, mistakes[_i].status);
    assert_contains(outcome.err, mistakes[_i].words);
}

TEST_CASE("pypy")
{
    tcase_add_loop_test(tests, the_ranking_is_what_the_log_holds, 0, G_N_ELEMENTS(readings));
    tcase_add_test(tests, the_list_places_aborts_and_tells_entries_from_bridges);
    tcase_add_test(tests, one_trace_shows_its_operations_by_stage);
    tcase_add_loop_test(tests, a_mistake_is_explained, 0, G_N_ELEMENTS(mistakes));
}
