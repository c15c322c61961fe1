/* totals.c - folding bounds the sum of a run, keeps every sample, and is told of. */
#include "model/profile/totals.h"

#include "model/profile/tally.h"
#include "support/support.h"

enum { SAMPLE_NS = 4000000 };

static struct hc_profile *totals;
static GPtrArray *alive[HC_ENTRY_KINDS];
static guint64 size_after_sweep;

static void set_up(void)
{
    totals = hc_profile_new();
    size_after_sweep = 0;
    for (int kind = 0; kind < HC_ENTRY_KINDS; kind++)
        alive[kind] = g_ptr_array_new();
}

static void tear_down(void)
{
    for (int kind = 0; kind < HC_ENTRY_KINDS; kind++)
        g_ptr_array_unref(alive[kind]);
    hc_profile_free(totals);
}

static void fold(void)
{
    struct hc_sweep *sweep = hc_sweep_begin(totals->catalog);
    struct hc_weight sum = {0};

    for (int kind = 0; kind < HC_ENTRY_KINDS; kind++)
        for (guint i = 0; i < alive[kind]->len; i++)
            hc_sweep_keep(sweep, kind, alive[kind]->pdata[i]);
    hc_totals_fold(totals, sweep);
    hc_sweep_finish(sweep);
    size_after_sweep = hc_totals_size(totals);
    for (guint i = 0; i < totals->sum.samples->len; i++)
        hc_weight_add(&sum, hc_window_sample(&totals->sum, i)->weight);
    ck_assert_uint_eq(sum.count, totals->sum.sampled.count);
    ck_assert_uint_eq(sum.cpu_ns, totals->sum.sampled.cpu_ns);
}

static void fold_if_due(void)
{
    if (hc_totals_want_sweep(totals, size_after_sweep))
        fold();
}

static bool says_folded(void)
{
    return hc_notes_have(&totals->sum.notes, HC_KEY_FOLDED);
}

static const struct hc_object *function(const char *name, guint32 number)
{
    return hc_catalog_object(totals->catalog, &(struct hc_object){.name = name, .line = number});
}

static const struct hc_node *call(const struct hc_node *caller, const char *name, guint32 number)
{
    return hc_catalog_node(totals->catalog, caller, function(name, number), 0, NULL,
                           HC_STACK_WHOLE);
}

static void add_samples(const struct hc_node *node, guint64 count)
{
    hc_window_add_sample(&totals->sum,
                         &(struct hc_sample){.node = node, .weight = {count, count * SAMPLE_NS}});
}

static struct hc_tally tally_of(const char *name, guint32 number)
{
    guint index = function(name, number)->index;
    g_autofree struct hc_tally *tallies = hc_tally_objects(totals);

    return tallies[index];
}

START_TEST(ended_functions_are_folded_only_past_the_limit)
{
    for (guint32 i = 0; i < HC_MOST_ENDED_FUNCTIONS + (guint)_i; i++)
        add_samples(call(NULL, "eval", i), 1 + i);
    fold();
    ck_assert_int_eq(says_folded(), _i);
    ck_assert_uint_eq(tally_of(HC_NAME_FOLDED, 0).self.count, _i);
    ck_assert_uint_eq(tally_of("eval", 1).self.count, 2);
}

START_TEST(hot_and_live_functions_keep_exact_rows)
{
    enum { EVALS = 20000 };

    add_samples(call(call(NULL, "main", 0), "hot", 0), 100);
    add_samples(call(call(NULL, "main", 0), "alive", 0), 1);
    g_ptr_array_add(alive[HC_OBJECTS], (void *)function("alive", 0));
    for (guint32 i = 0; i < EVALS; i++) {
        add_samples(call(call(call(NULL, "main", 0), "eval", i), "malloc", 0), 2);
        fold_if_due();
    }
    fold();
    ck_assert_uint_le(totals->catalog->objects->len, HC_MOST_ENDED_FUNCTIONS + 2);
    ck_assert_uint_eq(tally_of("hot", 0).self.count, 100);
    ck_assert_uint_eq(tally_of("alive", 0).self.count, 1);
    ck_assert_uint_eq(tally_of("malloc", 0).self.count, 2UL * EVALS);
    ck_assert_uint_eq(tally_of("main", 0).total.count, 2UL * EVALS + 101);
}

enum { LEAVES = 10, DEPTH = 30, STACKS = 3 * HC_MOST_TOTALS_FRAMES / DEPTH };

/* A quarter of them lie under root 0. */
static void add_ever_new_stacks(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (guint32 i = 0; i < STACKS; i++) {
        const struct hc_node *node = call(NULL, "root", g_rand_int_range(random, 0, 4));

        for (int depth = 0; depth < DEPTH; depth++)
            node = call(node, "inner", g_rand_int_range(random, 0, 50));
        add_samples(call(node, "leaf", i % LEAVES), 1);
        fold_if_due();
    }
    fold();
}

START_TEST(joined_stacks_keep_own_time_exact_and_totals_near)
{
    add_ever_new_stacks();
    ck_assert(says_folded());
    ck_assert_uint_le(totals->catalog->nodes->len, HC_MOST_TOTALS_FRAMES);
    for (guint32 leaf = 0; leaf < LEAVES; leaf++)
        ck_assert_uint_eq(tally_of("leaf", leaf).self.count, STACKS / LEAVES);
    ck_assert_double_eq_tol(hc_weight_fraction(tally_of("root", 0).total, totals->sum.sampled),
                            0.25, 0.05);
}

START_TEST(a_name_that_comes_after_joining_gets_its_own_samples)
{
    enum { ADDRESSES = 20 };
    const struct hc_node *caller =
        hc_catalog_node(totals->catalog, NULL, function("main", 0), 7, NULL, HC_STACK_WHOLE);

    for (guint i = 0; i < ADDRESSES; i++) {
        const struct hc_node *node = hc_catalog_add_provisional_node(
            totals->catalog, caller, function(HC_NAME_ANONYMOUS, 0), HC_STACK_WHOLE);

        g_ptr_array_add(alive[HC_NODES], (void *)node);
        add_samples(node, 1);
    }
    add_ever_new_stacks();
    for (guint i = 0; i < ADDRESSES; i++) {
        hc_catalog_name_node(totals->catalog, alive[HC_NODES]->pdata[i], function("jitted", i));
        ck_assert_uint_eq(tally_of("jitted", i).self.count, 1);
    }
}

START_TEST(every_trigger_stays_counted)
{
    enum { FIRINGS = 20000 };
    GArray *triggers = totals->sum.triggers;
    guint64 firings = 0;

    for (guint32 i = 0; i < FIRINGS; i++) {
        struct hc_trigger trigger = {.time_ns = i, .object = function("f", _i ? i : i % 3)};

        g_array_append_val(triggers, trigger);
        fold_if_due();
    }
    fold();
    for (guint i = 0; i < triggers->len; i++)
        firings += 1 + g_array_index(triggers, struct hc_trigger, i).repeats;
    ck_assert_uint_eq(firings, FIRINGS);
    ck_assert_uint_le(triggers->len, HC_LATEST_TRIGGERS + (_i ? HC_MOST_ENDED_FUNCTIONS + 1 : 3));
}

START_TEST(the_oldest_ended_compiles_go)
{
    GPtrArray *compiles = totals->sum.compiles;

    for (guint i = 0; i < 2 * HC_MOST_TOTALS_COMPILES; i++) {
        struct hc_compile like = {.object = function("f", 0), .begin_ns = i};

        g_ptr_array_add(compiles, (void *)hc_catalog_add_compile(totals->catalog, &like));
    }
    g_ptr_array_add(alive[HC_COMPILES], compiles->pdata[0]);
    fold();
    ck_assert(says_folded());
    ck_assert_uint_eq(totals->catalog->compiles->len, 1 + HC_MOST_TOTALS_COMPILES);
    ck_assert_ptr_eq(compiles->pdata[0], alive[HC_COMPILES]->pdata[0]);
    ck_assert_uint_eq(((struct hc_compile *)compiles->pdata[1])->begin_ns, HC_MOST_TOTALS_COMPILES);
}

START_TEST(notes_lose_details_but_no_count)
{
    enum { NOTES = 10000 };

    for (int i = 0; i < NOTES; i++) {
        g_autofree char *detail = g_strdup_printf("map %d", i);

        hc_notes_add(&totals->sum.notes, HC_KEY_PERF_MAP, detail, 1);
        fold_if_due();
    }
    fold();
    ck_assert(says_folded());
    ck_assert_uint_le(totals->sum.notes.all->len, 2UL * HC_MOST_TOTALS_NOTES);
    ck_assert_uint_eq(hc_notes_total(&totals->sum.notes), NOTES);
}

START_TEST(one_long_name_can_make_a_sweep_due)
{
    g_autofree char *name = g_strnfill(HC_MOST_TEXT_BYTES, 'x');

    function(name, 0);
    fold_if_due();
    ck_assert_uint_eq(totals->catalog->text_bytes, 0);
}

TEST_CASE("totals")
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, ended_functions_are_folded_only_past_the_limit, 0, 2);
    tcase_add_test(tests, hot_and_live_functions_keep_exact_rows);
    tcase_add_test(tests, joined_stacks_keep_own_time_exact_and_totals_near);
    tcase_add_test(tests, a_name_that_comes_after_joining_gets_its_own_samples);
    tcase_add_loop_test(tests, every_trigger_stays_counted, 0, 2);
    tcase_add_test(tests, the_oldest_ended_compiles_go);
    tcase_add_test(tests, notes_lose_details_but_no_count);
    tcase_add_test(tests, one_long_name_can_make_a_sweep_due);
}
