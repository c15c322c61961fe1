/* waits.c - waits in the log and in totals. */
#include "model/profile/load.h"
#include "model/profile/totals.h"
#include "support/known.h"
#include "support/support.h"

static const guint64 SECOND = 1000000000;

static void add_sleep(struct hc_profile *profile, const char *function, guint thread, guint64 ns)
{
    hc_window_add_wait(
        &profile->sum,
        &(struct hc_wait){profile->sum.wall_ns,
                          known_call(profile, NULL, known_object(profile, function), 0),
                          profile->catalog->threads->pdata[thread], HC_WAIT_SLEEP, 1, ns, 0});
}

static struct hc_profile *pool_of(guint threads)
{
    struct hc_profile *profile = known_empty_profile();

    for (guint32 i = 1; i < threads; i++)
        hc_catalog_add_thread(profile->catalog, profile->catalog->processes->pdata[0], 70 + i, "");
    return profile;
}

START_TEST(a_sleeping_pool_takes_little_of_log_and_memory)
{
    enum { THREADS = 1100, FLUSHES = 100 };
    struct hc_profile *profile = pool_of(THREADS);
    struct known_log log = known_log_open("log", profile);
    long after_first = 0;

    for (int flush = 0; flush < FLUSHES; flush++) {
        profile->sum.wall_ns += SECOND;
        for (guint i = 0; i < THREADS; i++)
            add_sleep(profile, i % 500 == 7 ? "poll" : "rest", i, SECOND);
        known_log_flush(&log);
        after_first = after_first ?: ftell(log.file);
    }
    ck_assert_int_lt((ftell(log.file) - after_first) / FLUSHES, 250);
    known_log_end(&log);

    struct hc_profile *loaded = hc_profile_load((const char *[]){"log", NULL}, NULL, NULL);
    ck_assert_uint_eq(loaded->sum.waited_ns, SECOND * THREADS * FLUSHES);
    ck_assert_uint_eq(loaded->sum.sampled.cpu_ns, 0);
    ck_assert_uint_lt(loaded->sum.waits->len, 4 * (guint64)THREADS);
    hc_waits_join(loaded->sum.waits, 0);
    ck_assert_uint_eq(loaded->sum.waits->len, THREADS);
    for (guint i = 0; i < THREADS; i++) {
        const struct hc_wait *wait = hc_wait_at(loaded->sum.waits, i);

        ck_assert(wait->ns == FLUSHES * SECOND && hc_wait_start_ns(wait) == 0);
        ck_assert_str_eq(wait->node->object->name,
                         (wait->thread->tid - 70) % 500 == 7 ? "poll" : "rest");
    }
    hc_profile_free(loaded);
}

START_TEST(a_break_keeps_waits_apart_and_parts_add_up)
{
    struct hc_profile *profile = pool_of(1);

    for (int i = 0; i < 2; i++) {
        profile->sum.wall_ns += 2 * SECOND;
        add_sleep(profile, "rest", 0, SECOND + 1);
    }
    hc_waits_join(profile->sum.waits, 0);
    ck_assert_uint_eq(profile->sum.waits->len, 2);
    hc_waits_sum(profile->sum.waits, 0);

    struct hc_wait before = *hc_wait_at(profile->sum.waits, 0);
    struct hc_wait after = before;
    ck_assert(hc_wait_clip(&before, 0, 2 * SECOND) && hc_wait_clip(&after, 2 * SECOND, 9 * SECOND));
    ck_assert_uint_eq(before.ns + after.ns, 2 * SECOND + 2);
    ck_assert(!hc_wait_clip(&after, 0, 2 * SECOND));
}

/* First with many threads in one function, and then with a function for each. */
START_TEST(totals_stay_bounded_and_lose_no_time)
{
    enum { THREADS = 2 * HC_MOST_TOTALS_WAITS };
    struct hc_profile *profile = pool_of(THREADS);
    guint64 kept_ns = 0;

    profile->sum.wall_ns = SECOND;
    for (guint i = 0; i < THREADS; i++) {
        g_autofree char *name = g_strdup_printf("f%u", i * _i);

        add_sleep(profile, name, i, 1000 + i);
    }

    struct hc_sweep *sweep = hc_sweep_begin(profile->catalog);
    hc_totals_fold(profile, sweep);
    hc_sweep_finish(sweep);
    ck_assert_uint_le(profile->sum.waits->len, HC_MOST_TOTALS_WAITS);
    ck_assert_uint_le(profile->catalog->threads->len, HC_MOST_WAITS_OF_ENDED_THREADS);
    for (guint i = 0; i < profile->sum.waits->len; i++)
        kept_ns += hc_wait_at(profile->sum.waits, i)->ns;
    ck_assert_uint_eq(kept_ns, profile->sum.waited_ns);
    ck_assert_int_eq(hc_notes_have(&profile->sum.notes, HC_KEY_FOLDED), _i);
}

START_TEST(a_wait_does_not_keep_a_folded_function)
{
    enum { FUNCTIONS = 3 * HC_MOST_ENDED_FUNCTIONS };
    struct hc_profile *profile = pool_of(1);
    guint64 kept_ns = 0;

    profile->sum.wall_ns = SECOND;
    for (guint i = 0; i < FUNCTIONS; i++) {
        g_autofree char *name = g_strdup_printf("f%u", i);

        known_samples(profile, name, 1, HC_STACK_WHOLE);
        add_sleep(profile, name, 0, 1000);
    }

    struct hc_sweep *sweep = hc_sweep_begin(profile->catalog);
    hc_totals_fold(profile, sweep);
    hc_sweep_finish(sweep);
    ck_assert_uint_eq(profile->catalog->objects->len, HC_MOST_ENDED_FUNCTIONS + 1);
    for (guint i = 0; i < profile->sum.waits->len; i++)
        kept_ns += hc_wait_at(profile->sum.waits, i)->ns;
    ck_assert_uint_eq(kept_ns, profile->sum.waited_ns);
}

/* Each stands in for ",1-20", in as many bytes. */
static const char *const bad_lists[] = {",20-1", ",1-21", ",1-2x", ",1  2", ",1-2-", ",-120"};

START_TEST(a_bad_list_of_threads_is_refused)
{
    struct hc_profile *profile = pool_of(20);

    profile->sum.wall_ns = SECOND;
    for (guint i = 0; i < 20; i++)
        add_sleep(profile, "rest", i, SECOND);
    known_write_log(profile);

    struct outcome outcome =
        shell("LC_ALL=C sed 's/,1-20/%s/' log | \"$HOTCHARGE\" report -", bad_lists[_i]);
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, "thread");
}

TEST_CASE("waits")
{
    tcase_add_test(tests, a_sleeping_pool_takes_little_of_log_and_memory);
    tcase_add_test(tests, a_break_keeps_waits_apart_and_parts_add_up);
    tcase_add_loop_test(tests, totals_stay_bounded_and_lose_no_time, 0, 2);
    tcase_add_test(tests, a_wait_does_not_keep_a_folded_function);
    tcase_add_loop_test(tests, a_bad_list_of_threads_is_refused, 0, G_N_ELEMENTS(bad_lists));
}
