/* quirks.c - what PyPy may write that the real logs at hand do not show, and hotcharge's logs. */
#include "model/jitlog/writer.h"
#include "model/profile/example.h"
#include "support/support.h"
#include "views/traces/traces.h"

enum { GUARD, LABEL };

static GByteArray *new_log(void)
{
    GByteArray *log = g_byte_array_new();

    hc_jitlog_header(log, "x86_64");
    hc_jitlog_resop_meta(log, (const char *[]){"guard_true", "label"}, 2);
    return log;
}

/* Its code is at 1000 times its id. */
static void add_compiled(GByteArray *log, guint64 id, const char *type, guint64 guard)
{
    hc_jitlog_start_trace(log, id, type, 0, "");
    hc_jitlog_trace_asm(log, id);
    hc_jitlog_asm_addr(log, 1000 * id, 1000 * id + 10);
    hc_jitlog_resop_descr(log, GUARD, "?,i0,<Guard a, b>", guard, "");
}

static struct hc_traces *load(GByteArray *log)
{
    save("log", log);
    g_byte_array_unref(log);

    struct hc_traces *traces = hc_traces_load("log", NULL, NULL, NULL);
    ck_assert_ptr_nonnull(traces);
    return traces;
}

static const struct hc_trace *ranked(const struct hc_traces *traces, guint place)
{
    ck_assert_uint_lt(place, traces->ranked->len);
    return traces->ranked->pdata[place];
}

START_TEST(a_descr_that_recurs_names_its_latest_guard)
{
    GByteArray *log = new_log();

    add_compiled(log, 1, "loop", 50);
    add_compiled(log, 2, "loop", 50);
    add_compiled(log, 3, "bridge", 60);
    hc_jitlog_stitch_bridge(log, 50, 3000);
    add_compiled(log, 4, "loop", 50);
    hc_jitlog_counter(log, 50, 'b', 7);
    hc_jitlog_counter(log, 50, 'b', 4);

    struct hc_traces *traces = load(log);
    ck_assert_uint_eq(ranked(traces, 0)->id, 3);
    ck_assert_uint_eq(ranked(traces, 0)->count, 11);
    ck_assert_uint_eq(ranked(traces, 0)->parent->id, 2);
    ck_assert_uint_eq(ranked(traces, 1)->count, 0);
    hc_traces_free(traces);
}

START_TEST(a_log_that_began_late_names_unknown_things)
{
    GByteArray *log = new_log();

    hc_jitlog_trace_opt(log, 7);
    hc_jitlog_resop(log, LABEL, "?", "");
    hc_jitlog_abort_trace(log, 7);
    add_compiled(log, 8, "bridge", 60);
    hc_jitlog_stitch_bridge(log, 50, 8000);
    hc_jitlog_stitch_bridge(log, 51, 5000);
    hc_jitlog_redirect_assembler(log, 52, 53, 4000);
    hc_jitlog_counter(log, 50, 'b', 7);
    hc_jitlog_counter(log, 8, 'l', 1);
    hc_jitlog_counter(log, 2, 'e', 1);

    struct hc_traces *traces = load(log);
    ck_assert_uint_eq(ranked(traces, 0)->count, 7);
    ck_assert_int_eq(ranked(traces, 0)->kind, HC_TRACE_BRIDGE);
    ck_assert_uint_eq(traces->stray_counters, 2);
    hc_traces_free(traces);
}

START_TEST(a_forked_child_repeats_ids)
{
    GByteArray *log = new_log();

    add_compiled(log, 1, "loop", 50);
    hc_jitlog_counter(log, 1, 'e', 3);
    add_compiled(log, 1, "loop", 50);
    hc_jitlog_counter(log, 1, 'e', 5);

    struct hc_traces *traces = load(log);
    ck_assert_uint_eq(ranked(traces, 0)->count, 5);
    ck_assert_uint_eq(ranked(traces, 1)->count, 3);
    assert_contains(shell("\"$HOTCHARGE\" traces log").out, "trace ids repeat");
    hc_traces_free(traces);
}

START_TEST(an_aborted_bridge_has_the_parent_that_it_began_at)
{
    GByteArray *log = new_log();

    add_compiled(log, 1, "loop", 50);
    hc_jitlog_start_trace(log, 2, "bridge", 50, "pypyjit");
    hc_jitlog_abort_trace(log, 2);

    struct hc_traces *traces = load(log);
    ck_assert(ranked(traces, 1)->aborted);
    ck_assert_ptr_eq(ranked(traces, 1)->parent, ranked(traces, 0));
    assert_contains(shell("\"$HOTCHARGE\" traces log").out, "no counters");
    hc_traces_free(traces);
}

START_TEST(hostile_names_stay_text)
{
    g_autoptr(GByteArray) log = new_log();

    hc_jitlog_start_trace(log, 1, "loop", 0, "");
    hc_jitlog_trace_opt(log, 1);
    hc_jitlog_init_merge_point(log, &(struct hc_slot){HC_SLOT_SCOPE, 's'}, 1);
    hc_jitlog_merge_point(log, &(struct hc_slot_value){.text = "\x1b[2J\n\"%n\xff"}, 1);
    hc_jitlog_resop_descr(log, GUARD, "\x1b,\x1b,<\x1b, a>", 50, "\x1b");
    save("log", log);

    const char *text = shell("\"$HOTCHARGE\" traces --trace 1 log").out;
    assert_lacks(text, "\x1b");
    assert_contains(text, "# \\x1b[2J\\x0a\"%n\uFFFD");
    assert_contains(text, "\\x1b = guard_true(\\x1b) <\\x1b, a> [\\x1b]\n");

    json_auto_t *json = shell_json("\"$HOTCHARGE\" traces --json --trace 1 log");
    const char *scope = NULL;
    ck_assert_int_eq(json_unpack(json, "{s:[{s:s}]}", "traces", "scope", &scope), 0);
    ck_assert_str_eq(scope, "\x1b[2J\n\"%n\uFFFD");
}

START_TEST(a_profile_shows_its_objects_and_compiles)
{
    struct hc_profile *profile = hc_profile_new();
    struct hc_traces *traces = load(record_run(profile, 7));
    guint64 samples = 0;
    guint compiles = 0;
    guint declined = 0;
    guint replaced = 0;

    for (guint i = 0; i < traces->ranked->len; i++) {
        const struct hc_trace *trace = ranked(traces, i);

        samples += trace->kind == HC_TRACE_OBJECT ? trace->count : 0;
        compiles += trace->kind == HC_TRACE_COMPILE && trace->parent->kind == HC_TRACE_OBJECT;
        declined += trace->aborted;
        replaced += trace->replaced_by != NULL;
    }
    ck_assert_uint_eq(samples, profile->sum.sampled.count);
    ck_assert(compiles == 9 && declined == 3 && replaced == 3 && !traces->cut);
    assert_lacks(shell("\"$HOTCHARGE\" traces log").out, "journal");
    hc_traces_free(traces);
    hc_profile_free(profile);
}

TEST_CASE("quirks")
{
    tcase_add_test(tests, a_descr_that_recurs_names_its_latest_guard);
    tcase_add_test(tests, a_log_that_began_late_names_unknown_things);
    tcase_add_test(tests, a_forked_child_repeats_ids);
    tcase_add_test(tests, an_aborted_bridge_has_the_parent_that_it_began_at);
    tcase_add_test(tests, hostile_names_stay_text);
    tcase_add_test(tests, a_profile_shows_its_objects_and_compiles);
}
