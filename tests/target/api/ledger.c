/* ledger.c - charging by hand, and reading the charges back. */
#include "target/api/host.h"

#include <float.h>
#include <math.h>

START_TEST(callers_take_a_part_for_each_frame)
{
    hotcharge_code leaf = new_code("leaf");
    hotcharge_code recursive = new_code("recursive");

    set("unit", 2);
    ck_assert_int_eq(hotcharge_charge((hotcharge_code[]){leaf, recursive, recursive}, 3, 8), 0);
    assert_near(charge_of(leaf), 16);
    assert_near(charge_of(recursive), 4 + 1);
    assert_near(get("total"), 21);
}

START_TEST(only_the_innermost_frames_count)
{
    enum { KEPT = 1024, DEPTH = 2000 };
    hotcharge_code inner = new_code("inner");
    hotcharge_code outer = new_code("outer");
    hotcharge_code stack[DEPTH];

    for (int k = 0; k < DEPTH; k++)
        stack[k] = k < KEPT ? inner : outer;
    set("parent2", 2);
    ck_assert_int_eq(hotcharge_charge(stack, DEPTH, 1), 0);
    assert_near(charge_of(inner), KEPT);
    ck_assert_double_eq(charge_of(outer), 0);
}

START_TEST(a_refused_or_empty_charge_changes_nothing)
{
    hotcharge_code code = new_code("code");

    charge(code, 3);
    ck_assert_int_eq(hotcharge_charge(NULL, 1, 1), -EINVAL);
    ck_assert_int_eq(hotcharge_charge(&code, 0, 1), -EINVAL);
    ck_assert_int_eq(hotcharge_charge(&code, 1, -1), -EINVAL);
    ck_assert_int_eq(hotcharge_charge(&code, 1, NAN), -EINVAL);
    ck_assert_int_eq(hotcharge_charge(&code, 1, INFINITY), -EINVAL);
    ck_assert_int_eq(hotcharge_charge((hotcharge_code[]){code, 0}, 2, 1), -ENOENT);
    ck_assert_int_eq(hotcharge_charge(&code, 1, 0), 0);
    set("unit", 4);
    ck_assert_int_eq(hotcharge_charge(&code, 1, DBL_MAX), -ERANGE);
    assert_near(get("total"), 3);
    assert_near(charge_of(code), 3);
}

START_TEST(top_leaves_out_the_small_shares_that_a_dump_keeps)
{
    hotcharge_code tiny = new_code("tiny");
    hotcharge_code warm = new_code("warm");
    hotcharge_code hot = new_code("hot");
    struct hotcharge_entry entries[4] = {0};

    new_code("never charged");
    use_plain_ledger();
    charge(tiny, 1);
    charge(warm, 249);
    charge(hot, 750);
    ck_assert_int_eq(hotcharge_top(entries, 1), 1);
    ck_assert(entries[0].code == hot && entries[1].code == 0);
    assert_near(entries[0].share, 0.75);
    ck_assert_int_eq(hotcharge_dump(entries, 2), 3);
    ck_assert(entries[0].code == hot && entries[1].code == warm && entries[2].code == 0);
    ck_assert_int_eq(hotcharge_top(entries, 4), 2);
    ck_assert_int_eq(hotcharge_dump(entries, 4), 3);
    ck_assert(entries[2].code == tiny && entries[2].charge == 1);
    ck_assert_int_eq(hotcharge_top(NULL, 0), 0);
    ck_assert_int_eq(hotcharge_dump(NULL, 0), 3);
}

START_TEST(a_ranking_needs_somewhere_to_go)
{
    struct hotcharge_entry entry;

    ck_assert_int_eq(hotcharge_top(&entry, -1), -EINVAL);
    ck_assert_int_eq(hotcharge_top(NULL, 1), -EINVAL);
    ck_assert_int_eq(hotcharge_dump(&entry, -1), -EINVAL);
    ck_assert_int_eq(hotcharge_dump(NULL, 1), -EINVAL);
}

START_TEST(decay_runs_on_charged_time_and_total_scales_every_charge)
{
    hotcharge_code early = new_code("early");
    hotcharge_code late = new_code("late");

    set("halflife", 0.2);
    charge(early, 100);
    usleep(20000);
    assert_near(get("total"), 100);
    charge(late, 400);
    assert_near(get("total"), 425);
    set("total", 850);
    assert_near(charge_of(early), 50);
    assert_near(charge_of(late), 800);
}

START_TEST(a_reset_keeps_objects_and_settings)
{
    hotcharge_code code = new_code("kept");

    set("watermark", 0.5);
    charge(code, 10);
    ck_assert_int_eq(hotcharge_reset(), 0);
    ck_assert_double_eq(get("total"), 0);
    ck_assert_int_eq(hotcharge_dump(NULL, 0), 0);
    ck_assert_double_eq(get("watermark"), 0.5);
    charge(code, 2);
    assert_near(charge_of(code), 2);
}

enum { CHARGERS = 8, CHARGES_EACH = 50000 };
static hotcharge_code shared;

static void *charge_own_and_shared(void *own)
{
    hotcharge_code *code = own;
    struct hotcharge_entry hottest;

    *code = new_code("own");
    for (int i = 0; i < CHARGES_EACH; i++) {
        verify(hotcharge_charge((hotcharge_code[]){*code, shared}, 2, 1) == 0);
        if (i % 1000 == 0) {
            verify(hotcharge_code_unregister(new_code("passing")) == 0);
            verify(hotcharge_top(&hottest, 1) == 1);
        }
    }
    return NULL;
}

START_TEST(threads_and_the_sampler_charge_at_once_and_lose_nothing)
{
    pthread_t threads[CHARGERS];
    hotcharge_code own[CHARGERS];
    static struct hotcharge_entry entries[1024];
    double sum = 0;

    use_plain_ledger();
    shared = new_code("shared");
    ck_assert_int_eq(hotcharge_start(), 0);
    for (int i = 0; i < CHARGERS; i++)
        threads[i] = start_thread(charge_own_and_shared, &own[i]);
    for (int i = 0; i < CHARGERS; i++)
        pthread_join(threads[i], NULL);
    ck_assert_int_eq(hotcharge_stop(), 0);

    for (int i = 0; i < CHARGERS; i++)
        ck_assert_double_eq(charge_of(own[i]), CHARGES_EACH);
    ck_assert_double_eq(charge_of(shared), CHARGERS * CHARGES_EACH * 0.25);

    int count = hotcharge_dump(entries, G_N_ELEMENTS(entries));
    ck_assert_int_gt(count, CHARGERS + 1); /* the rest are the sampler's */
    for (int i = 0; i < count; i++)
        sum += entries[i].charge;
    ck_assert_double_eq_tol(sum, get("total"), 1e-3);
}

TEST_CASE("ledger")
{
    tcase_add_test(tests, callers_take_a_part_for_each_frame);
    tcase_add_test(tests, only_the_innermost_frames_count);
    tcase_add_test(tests, a_refused_or_empty_charge_changes_nothing);
    tcase_add_test(tests, top_leaves_out_the_small_shares_that_a_dump_keeps);
    tcase_add_test(tests, a_ranking_needs_somewhere_to_go);
    tcase_add_test(tests, decay_runs_on_charged_time_and_total_scales_every_charge);
    tcase_add_test(tests, a_reset_keeps_objects_and_settings);
    tcase_add_test(tests, threads_and_the_sampler_charge_at_once_and_lose_nothing);
}
