/* bad_logs.c - traces from logs that are cut, damaged or past a limit. */
#include "model/jitlog/writer.h"
#include "model/profile/example.h"
#include "support/support.h"
#include "views/traces/print.h"

#include <unistd.h>

#define LOOPS SOURCE_DIR "/tests/model/jitlog/pypy/loops.jitlog"

static GByteArray *real_log(void)
{
    char *bytes = NULL;
    gsize size = 0;

    ck_assert(g_file_get_contents(LOOPS, &bytes, &size, NULL));
    return g_byte_array_new_take((guint8 *)bytes, size);
}

START_TEST(a_cut_log_gives_what_came_before_the_cut)
{
    g_autoptr(GByteArray) log = real_log();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint most_traces = 4;

    save("log", log);
    for (int size = (int)log->len - 1; size > 20; size -= g_rand_int_range(random, 1, 400)) {
        ck_assert_int_eq(truncate("log", size), 0);

        struct hc_traces *traces = hc_traces_load("log", NULL, NULL, NULL);
        ck_assert_ptr_nonnull(traces);
        ck_assert_uint_le(traces->ranked->len, most_traces);
        ck_assert_uint_ge(traces->ranked->len + 1, most_traces);
        ck_assert_int_eq(traces->cut, traces->end_offset < (guint64)size);
        most_traces = traces->ranked->len;
        hc_traces_free(traces);
    }
    ck_assert_uint_eq(most_traces, 0);
}

START_TEST(a_cut_is_told)
{
    static const char *const cuts[] = {"head -c -5", "gzip | head -c -100", "gzip | head -c -1"};
    struct outcome outcome = shell("cat '" LOOPS "' | %s | \"$HOTCHARGE\" traces -", cuts[_i]);

    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.out, "4 traces");
    assert_contains(outcome.out, "cut short at byte offset");
}

static void assert_prints_json(const struct hc_traces *traces, const guint64 *id)
{
    FILE *stream = fopen("json", "w");

    hc_traces_print_json(traces, &(struct hc_trace_choice){SIZE_MAX, id, HC_STAGES}, stream);
    fclose(stream);

    json_auto_t *json = json_load_file("json", 0, NULL);
    ck_assert_ptr_nonnull(json);
}

START_TEST(random_damage_loads_or_is_refused_with_its_offset)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    guint refused = 0;
    const guint64 id = 2;

    for (int round = 0; round < 300; round++) {
        g_autoptr(GByteArray) log = real_log();
        g_autoptr(GError) error = NULL;

        for (int i = 0; i < 4; i++)
            log->data[g_rand_int_range(random, 0, log->len)] = g_rand_int_range(random, 0, 256);
        save("log", log);

        struct hc_traces *traces = hc_traces_load("log", &id, NULL, &error);
        if (traces)
            assert_prints_json(traces, &id);
        else
            ck_assert(g_regex_match_simple("^[ -~]*offset \\d+: [ -~]+$", error->message, 0, 0));
        refused += !traces;
        hc_traces_free(traces);
    }
    ck_assert(refused > 30 && refused < 270);
}

static const struct {
    const char *command;
    const char *words;
} bad_streams[] = {
    {"true", "standard input: the log is empty"},
    {"echo hello", "offset 0: not a jitlog"},
    {"printf '\\36\\5\\0'", "offset 0: jitlog version 5 is later"},
    {"cat good; echo x", "offset 56825: unknown mark 0x78"},
    {"cat good; printf '\\034keykeyke?countcou'", "offset 56825: unknown counter type 0x3f"},
    {"cat good; printf '\\21\\377\\377\\377\\177'", "64 MiB"},
    {"gzip <good; echo more", "damaged gzip data after byte offset 56825"},
    {"gzip <good; head -c 1700000 /dev/zero | tr '\\0' '\\25' | gzip >part; "
     "while cat part; do :; done",
     "100 times"},
};

START_TEST(a_bad_stream_gives_its_cause)
{
    struct outcome outcome =
        shell("cp '" LOOPS "' good; { %s; } | \"$HOTCHARGE\" traces -", bad_streams[_i].command);

    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, bad_streams[_i].words);
}

static void assert_past_limit(const GByteArray *log, const char *words)
{
    g_autoptr(GError) error = NULL;

    save("log", log);
    ck_assert_ptr_null(hc_traces_load("log", &(guint64){9}, NULL, &error));
    ck_assert_int_eq(error->code, HC_LOG_ERROR_LIMIT);
    assert_contains(error->message, words);
}

START_TEST(a_long_name_is_refused)
{
    g_autoptr(GByteArray) log = real_log();
    g_autofree char *name = g_strnfill(HC_MOST_TEXT_BYTES + 1, 'x');

    if (_i == 0)
        hc_jitlog_start_trace(log, 9, "loop", 0, name);
    else
        hc_jitlog_common_prefix(log, 0, name);
    assert_past_limit(log, "1 MiB");
}

START_TEST(a_sum_that_would_wrap_is_refused)
{
    g_autoptr(GByteArray) log = real_log();

    hc_jitlog_counter(log, 1, 'e', G_MAXINT64);
    assert_past_limit(log, "2^63");
}

static GByteArray *log_with_a_huge_trace(void)
{
    GByteArray *log = real_log();

    hc_jitlog_resop_meta(log, (const char *[]){"jump"}, 1);
    hc_jitlog_start_trace(log, 9, "loop", 0, "");
    hc_jitlog_trace(log, 9);
    for (int i = 0; i < 1 << 19; i++)
        hc_jitlog_resop(log, 0, "", "");
    return log;
}

START_TEST(too_many_operations_are_refused)
{
    g_autoptr(GByteArray) log = log_with_a_huge_trace();

    assert_past_limit(log, "512 MiB of memory");
}

START_TEST(traces_too_large_for_the_process_are_refused)
{
    g_autoptr(GByteArray) log = log_with_a_huge_trace();

    allow_only_more_memory(24 << 20);
    assert_past_limit(log, "more memory than this process may have");
    allow_any_memory();
}

TEST_CASE("bad_logs")
{
    tcase_add_test(tests, a_cut_log_gives_what_came_before_the_cut);
    tcase_add_loop_test(tests, a_cut_is_told, 0, 3);
    tcase_add_test(tests, random_damage_loads_or_is_refused_with_its_offset);
    tcase_add_loop_test(tests, a_bad_stream_gives_its_cause, 0, G_N_ELEMENTS(bad_streams));
    tcase_add_loop_test(tests, a_long_name_is_refused, 0, 2);
    tcase_add_test(tests, a_sum_that_would_wrap_is_refused);
    tcase_add_test(tests, too_many_operations_are_refused);
    tcase_add_test(tests, traces_too_large_for_the_process_are_refused);
}
