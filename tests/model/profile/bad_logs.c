/* bad_logs.c - logs that are cut, damaged, foreign or past a limit. */
#include "model/profile/example.h"

#include "model/jitlog/writer.h"
#include "support/support.h"

#include <unistd.h>

#define OBJECT "hc_object,1,native,f,,0,0x0,0x0"

static GByteArray *good_log(void)
{
    struct hc_profile *profile = hc_profile_new();
    GByteArray *log = record_run(profile, 7);
    hc_profile_free(profile);
    return log;
}

static bool says_cut(const struct hc_profile *profile)
{
    const GPtrArray *notes = profile->sum.notes.all;
    const struct hc_run_note *last = notes->len ? notes->pdata[notes->len - 1] : NULL;
    return !profile->sum.ended && last && strcmp(last->key, HC_KEY_LOG_CUT) == 0;
}

START_TEST(every_prefix_gives_what_came_before_the_cut)
{
    g_autoptr(GByteArray) log = good_log();
    guint header_size = 8 + log->data[4];
    guint64 samples = 0;
    for (guint size = header_size; size <= log->len; size++) {
        struct hc_profile *profile = load_bytes(log->data, size, NULL);
        ck_assert_msg(profile && profile->sum.sampled.count >= samples &&
                          says_cut(profile) == (size < log->len),
                      "cut at %u", size);
        samples = profile->sum.sampled.count;
        hc_profile_free(profile);
    }
    ck_assert_uint_eq(samples, 165);
}

START_TEST(random_damage_loads_or_is_refused_in_plain_text)
{
    g_autoptr(GByteArray) log = good_log();
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    guint refused = 0;
    for (int round = 0; round < 4000; round++) {
        g_autofree guint8 *bytes = g_memdup2(log->data, log->len);
        for (int i = 0; i <= round % 3; i++)
            bytes[g_rand_int_range(random, 0, log->len)] =
                round % 2 ? g_rand_int_range(random, 0, 256) : g_rand_int_range(random, '0', '9');
        g_autoptr(GError) error = NULL;
        hc_profile_free(load_bytes(bytes, log->len, &error));
        /* Damage to the number of ops can leave only those that PyPy has too. */
        if (error && error->code != HC_LOG_ERROR_FOREIGN) {
            ck_assert_msg(
                g_regex_match_simple("^[ -~]*offset \\d+[:,] [ -~]+$", error->message, 0, 0), "%s",
                error->message);
            refused++;
        }
    }
    ck_assert_uint_gt(refused, 1000);
}

static void assert_refused(enum hc_log_error code, const char *words)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(hc_profile_load((const char *[]){"log", NULL}, NULL, &error));
    assert_contains(error->message, "log: ");
    assert_contains(error->message, words);
    ck_assert_int_eq(error->code, code);
}

static void assert_ops_refused(const char *const *ops, enum hc_log_error code, const char *words)
{
    g_autoptr(GByteArray) log = log_of(ops);
    save("log", log);
    assert_refused(code, words);
}

static const struct {
    const char *command;
    enum hc_log_error code;
    const char *words;
} bad_files[] = {
    {"true", HC_LOG_ERROR_IO, "No such file"},
    {"mkdir log", HC_LOG_ERROR_IO, "directory"},
    {": >log", HC_LOG_ERROR_EMPTY, "empty"},
    {"head -c 5 good >log", HC_LOG_ERROR_EMPTY, "inside its header"},
    {"echo hello >log", HC_LOG_ERROR_FORMAT, "not a jitlog"},
    {"printf '\\36\\5\\0' >log", HC_LOG_ERROR_VERSION, "version 5 is later"},
    {"cat good good >log", HC_LOG_ERROR_DAMAGED, "second header"},
    {"{ cat good; echo x; } >log", HC_LOG_ERROR_DAMAGED, "unknown mark 0x78"},
    {"{ gzip <good | head -c -8; echo 1234567; } >log", HC_LOG_ERROR_DAMAGED, "gzip"},
    {"{ cat good; printf '\\21\\377\\377\\377\\177'; } >log", HC_LOG_ERROR_LIMIT, "64 MiB"},
    {"{ cat good; head -c 70000000 /dev/zero | tr '\\0' '\\25'; } | gzip -1 >log",
     HC_LOG_ERROR_LIMIT, "100 times"},
    {"cp \"$SOURCE_DIR/tests/model/jitlog/pypy/calls.jitlog.gz\" log", HC_LOG_ERROR_FOREIGN,
     "PyPy"},
};

START_TEST(a_bad_file_gives_its_cause)
{
    g_autoptr(GByteArray) log = good_log();
    save("good", log);
    ck_assert_int_eq(shell("%s", bad_files[_i].command).status, 0);
    assert_refused(bad_files[_i].code, bad_files[_i].words);
}

static const struct {
    const char *ops[5];
    enum hc_log_error code;
    const char *words;
} bad_ops[] = {
    {{"hc_meta,format,2"}, HC_LOG_ERROR_VERSION, "version 2 is later"},
    {{"hc_tick,-1"}, HC_LOG_ERROR_DAMAGED, "offset 86: hc_tick: \"-1\""},
    {{"hc_object,1"}, HC_LOG_ERROR_DAMAGED, "too few arguments"},
    {{OBJECT, OBJECT}, HC_LOG_ERROR_DAMAGED, "object 1 is defined twice"},
    {{OBJECT, "hc_node,1,1,1,0"}, HC_LOG_ERROR_DAMAGED, "node 1 was never defined"},
    {{OBJECT, "hc_node,1,0,1,0", "hc_samples,1,2,0,2,ago=1 2,at=4"},
     HC_LOG_ERROR_DAMAGED,
     "list of addresses"},
    {{OBJECT, "hc_node,1,0,1,0", "hc_samples,1,2,0,2,ago=1 2,at=4 5 6"},
     HC_LOG_ERROR_DAMAGED,
     "list of addresses"},
    {{OBJECT, "hc_node,1,0,1,0", "hc_samples,1,2,0,2,ago=1 2,at=4 -"},
     HC_LOG_ERROR_DAMAGED,
     "list of addresses"},
    {{OBJECT, "hc_node,1,0,1,0", "hc_samples,1,2,0,2,ago=1 2,at=4 99999999999999999999"},
     HC_LOG_ERROR_DAMAGED,
     "list of addresses"},
    {{OBJECT, "hc_trigger,1,1,f,nan"}, HC_LOG_ERROR_DAMAGED, "finite"},
    {{OBJECT, "hc_node,1,0,1,0", "hc_samples,1,9223372036854775807,0,1", "hc_samples,1,1,0,1"},
     HC_LOG_ERROR_LIMIT,
     "2^63"},
};

START_TEST(a_bad_op_gives_its_cause)
{
    assert_ops_refused(bad_ops[_i].ops, bad_ops[_i].code, bad_ops[_i].words);
}

START_TEST(deep_stacks_and_long_names_are_refused)
{
    g_autoptr(GPtrArray) ops = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(ops, g_strdup(OBJECT));
    for (int node = 1; node <= 16385; node++)
        g_ptr_array_add(ops, g_strdup_printf("hc_node,%d,%d,1,0", node, node - 1));
    g_ptr_array_add(ops, NULL);
    assert_ops_refused((const char *const *)ops->pdata, HC_LOG_ERROR_LIMIT, "16384 frames");

    g_autofree char *op = g_strdup_printf("hc_meta,command,%*s", HC_MOST_TEXT_BYTES + 1, "");
    assert_ops_refused((const char *[]){op, NULL}, HC_LOG_ERROR_LIMIT, "1 MiB");
}

START_TEST(a_profile_too_large_for_the_process_is_refused)
{
    enum { SAMPLES_OP = 2, ROWS_A_FEED = 1000, SPARE_BYTES = 24 << 20 };
    g_autoptr(GByteArray) start =
        log_of((const char *[]){OBJECT, "hc_node,1,0,1,0", "hc_samples,1,1,0,1", NULL});
    g_autoptr(GByteArray) rows = g_byte_array_new();
    for (int i = 0; i < ROWS_A_FEED; i++)
        hc_jitlog_resop(rows, SAMPLES_OP, "?,1,1,0,1", "");
    struct hc_profile *profile = hc_profile_new();
    struct hc_loader *loader = hc_loader_new(profile, "log");
    g_autoptr(GError) error = NULL;
    ck_assert(hc_loader_feed(loader, start->data, start->len, NULL));

    allow_only_more_memory(SPARE_BYTES);
    while (hc_loader_feed(loader, rows->data, rows->len, &error))
        continue;
    allow_any_memory();
    assert_contains(error->message, "more memory than this process may have");
    ck_assert_uint_gt(profile->sum.samples->len * sizeof(struct hc_sample), SPARE_BYTES / 8);
    hc_loader_free(loader);
    hc_profile_free(profile);
}

START_TEST(a_cut_gzip_stream_is_a_cut_log)
{
    g_autoptr(GByteArray) log = good_log();
    save("good", log);
    ck_assert_int_eq(shell("gzip <good | head -c -100 >log").status, 0);
    struct hc_profile *profile = hc_profile_load((const char *[]){"log", NULL}, NULL, NULL);
    ck_assert(profile && says_cut(profile) && profile->sum.sampled.count > 0);
    hc_profile_free(profile);
}

TEST_CASE("bad_logs")
{
    tcase_add_test(tests, every_prefix_gives_what_came_before_the_cut);
    tcase_add_test(tests, random_damage_loads_or_is_refused_in_plain_text);
    tcase_add_loop_test(tests, a_bad_file_gives_its_cause, 0, G_N_ELEMENTS(bad_files));
    tcase_add_loop_test(tests, a_bad_op_gives_its_cause, 0, G_N_ELEMENTS(bad_ops));
    tcase_add_test(tests, deep_stacks_and_long_names_are_refused);
    tcase_add_test(tests, a_profile_too_large_for_the_process_is_refused);
    tcase_add_test(tests, a_cut_gzip_stream_is_a_cut_log);
}
