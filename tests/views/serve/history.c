/* history.c - spans cut from a stream that has a sample every 10 ms and a flush every 250. */
#include "views/serve/history.h"
#include "support/known.h"
#include "support/support.h"

static const guint64 MS = 1000000;

static struct hc_profile *run;
static struct hc_log_writer *writer;
static struct hc_window window;
static struct hc_history *history;

static void start(void)
{
    run = known_empty_profile();
    writer = hc_log_writer_new(run->catalog, 0);
    history = hc_history_new();
    hc_window_init(&window);
    window.period_ns = 10 * MS;
    window.has_kernel_times = true;
}

static void finish(void)
{
    hc_window_clear(&window);
    hc_history_free(history);
    hc_log_writer_free(writer);
}

static void add_samples(const char *function, const struct hc_thread *thread)
{
    const struct hc_node *node = known_call(run, NULL, known_object(run, function), 0);

    for (guint64 ms = 5; ms < 250; ms += 10)
        hc_window_add_sample(
            &window, &(struct hc_sample){window.start_ns + ms * MS, node, thread, {1, 10 * MS}, 0});
    window.user_ns += (gint64)(250 * MS);
}

static void feed(const GByteArray *bytes)
{
    for (guint at = 0; at < bytes->len; at += 100)
        ck_assert(hc_history_feed(bytes->data + at, MIN(100, bytes->len - at), history, NULL));
}

static void flush(void)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();

    window.wall_ns = 250 * MS;
    hc_log_writer_flush(writer, &window, window.ended ? HC_FLUSH_LAST : HC_FLUSH_NEWS, bytes);
    hc_window_advance(&window);
    feed(bytes);
}

static void work(const char *function, int flushes)
{
    for (int i = 0; i < flushes; i++) {
        if (function)
            add_samples(function, run->catalog->threads->pdata[0]);
        flush();
    }
}

static void assert_span(guint64 from_ms, guint64 to_ms, guint64 wall_ms, guint64 samples)
{
    struct hc_profile cut = hc_history_cut(history, &(guint64){from_ms * MS}, to_ms * MS);

    ck_assert_uint_eq(cut.sum.wall_ns, wall_ms * MS);
    ck_assert_uint_eq(cut.sum.sampled.count, samples);
    ck_assert_uint_eq(cut.sum.user_ns, samples * 10 * MS);
    ck_assert_uint_eq(cut.sum.period_ns, 10 * MS);
    for (guint i = 0; i < samples; i++)
        ck_assert_uint_le(hc_window_sample(&cut.sum, i)->time_ns, cut.sum.wall_ns);
    hc_window_clear(&cut.sum);
}

START_TEST(a_span_goes_by_the_samples_own_times)
{
    work("busy", 4);
    work(NULL, 5);
    assert_span(120, 730, 610, 61);
    assert_span(300, 320, 20, 2);
    assert_span(900, 1900, 1000, 10);
    assert_span(1100, 1900, 800, 0);
}

START_TEST(a_span_has_its_part_of_a_wait)
{
    work(NULL, 3);
    hc_window_add_wait(&window, &(struct hc_wait){1000 * MS, hc_no_stack_node(run->catalog),
                                                  run->catalog->threads->pdata[0], .ns = 800 * MS});
    work(NULL, 2);

    struct hc_profile cut = hc_history_cut(history, &(guint64){100 * MS}, 700 * MS);
    ck_assert_uint_eq(cut.sum.waited_ns, 500 * MS);
    ck_assert_uint_eq(hc_wait_start_ns(hc_wait_at(cut.sum.waits, 0)), 100 * MS);
    hc_window_clear(&cut.sum);
}

START_TEST(a_span_stops_where_the_run_does)
{
    work("busy", 3);
    window.ended = true;
    work("busy", 1);
    ck_assert(hc_history_has_ended(history));
    assert_span(600, 5000, 400, 40);
    assert_span(2000, 5000, 0, 0);
}

START_TEST(sums_from_before_the_stream_are_left_out)
{
    add_samples("summed", NULL);
    flush();
    work("busy", 3);
    assert_span(100, 745, 500, 50);
}

START_TEST(a_loss_is_told_in_its_own_span_and_a_lasting_note_in_all)
{
    hc_notes_add(&window.notes, HC_KEY_PERF_CLOCK, NULL, 1);
    work("busy", 2);
    hc_notes_add(&window.losses, "ring full", NULL, 7);
    work("busy", 4);
    for (guint64 from_ms = 400; from_ms <= 800; from_ms += 400) {
        struct hc_profile cut =
            hc_history_cut(history, &(guint64){from_ms * MS}, (from_ms + 400) * MS);

        ck_assert_uint_eq(hc_profile_lost(&cut), from_ms == 400 ? 7 : 0);
        ck_assert(hc_notes_have(&cut.sum.notes, HC_KEY_PERF_CLOCK));
        hc_window_clear(&cut.sum);
    }
}

/* As the collector does, when all code has been unloaded. */
static void sweep_run(void)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    struct hc_sweep *sweep = hc_sweep_begin(run->catalog);

    hc_sweep_keep(sweep, HC_THREADS, run->catalog->threads->pdata[0]);
    hc_sweep_trace(sweep);
    hc_log_writer_sweep(writer, sweep, bytes);
    hc_sweep_finish(sweep);
    feed(bytes);
}

START_TEST(memory_follows_the_last_minute)
{
    for (guint64 second = 1; second <= 600; second++) {
        g_autofree char *function = g_strdup_printf("function_%u", (guint)second);

        work(function, 4);
        sweep_run();
        hc_history_forget_before(history, (MAX(second, 60) - 60) * 1000 * MS);
    }

    guint64 from_ns = 0;
    struct hc_profile cut = hc_history_cut(history, &from_ns, G_MAXUINT64);
    ck_assert_uint_eq(from_ns, 539750 * MS);
    ck_assert_uint_eq(cut.sum.sampled.count, 6000);
    ck_assert_uint_lt(cut.catalog->objects->len, 80);
    ck_assert_str_eq(hc_window_sample(&cut.sum, 0)->node->object->name, "function_540");
    hc_window_clear(&cut.sum);
}

TEST_CASE("history")
{
    tcase_add_checked_fixture(tests, start, finish);
    tcase_add_test(tests, a_span_goes_by_the_samples_own_times);
    tcase_add_test(tests, a_span_has_its_part_of_a_wait);
    tcase_add_test(tests, a_span_stops_where_the_run_does);
    tcase_add_test(tests, sums_from_before_the_stream_are_left_out);
    tcase_add_test(tests, a_loss_is_told_in_its_own_span_and_a_lasting_note_in_all);
    tcase_add_test(tests, memory_follows_the_last_minute);
}
