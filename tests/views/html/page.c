/* page.c - what goes into the page. browser.c tests what it shows. */
#include "support/known.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

#define EXPORT "\"$HOTCHARGE\" export "

#define ONLY_DATA " | sed -n 's|^<script id=\"data\"[^>]*>\\(.*\\)</script>|\\1|p'"

static json_t *data_of_page(void)
{
    return shell_json(EXPORT "--format flamegraph log" ONLY_DATA);
}

START_TEST(a_long_run_is_cut_into_few_slices_that_end_at_its_flushes)
{
    struct hc_profile *profile = known_empty_profile();
    struct known_log log = known_log_open("log", profile);

    for (int flush = 0; flush < 1000; flush++) {
        known_samples(profile, "main", 60, HC_STACK_WHOLE);
        known_log_flush(&log);
    }
    known_log_end(&log);

    json_t *edges = json_object_get(data_of_page(), "edges");
    for (size_t i = 0; i < json_array_size(edges); i++)
        ck_assert_int_eq(llround(1000 * json_number_value(json_array_get(edges, i))) % 240, 0);
    ck_assert_uint_le(json_array_size(edges), 501);
    ck_assert_uint_ge(json_array_size(edges), 200);
}

START_TEST(a_run_keeps_to_its_flushes_beside_one_that_times_each_sample)
{
    struct hc_profile *flushed = known_empty_profile();
    struct known_log log = known_log_open("flushed", flushed);
    struct hc_profile *timed = known_empty_profile();
    const struct hc_node *node = known_call(timed, NULL, &(struct hc_object){.name = "main"}, 0);

    for (int flush = 0; flush < 10; flush++) {
        known_samples(flushed, "main", 60, HC_STACK_WHOLE);
        known_log_flush(&log);
    }
    known_log_end(&log);
    for (int i = 0; i < 500; i++)
        hc_window_add_sample(&timed->sum,
                             &(struct hc_sample){timed->sum.wall_ns += KNOWN_PERIOD_NS, node,
                                                 timed->catalog->threads->pdata[0],
                                                 .weight = known_weight(1)});
    known_write_log_to("timed", timed);

    json_t *edges =
        json_object_get(shell_json(EXPORT "--format flamegraph flushed timed" ONLY_DATA), "edges");
    ck_assert_uint_eq(json_array_size(edges), 1 + 10 + 100);
    ck_assert_double_eq_tol(json_number_value(json_array_get(edges, 1)), 0.24, 1e-9);
}

/* With the settings' defaults, a function that has all the CPU and no caller has all the heat. */
START_TEST(heat_passes_from_one_phase_to_the_next)
{
    struct hc_profile *profile = known_empty_profile();
    struct known_log log = known_log_open("log", profile);
    double halflife = profile->sum.settings[HC_HALFLIFE];

    known_samples(profile, "first", 5000, HC_STACK_WHOLE);
    known_log_flush(&log);
    known_samples(profile, "second", (guint64)(250 * halflife), HC_STACK_WHOLE);
    known_log_end(&log);

    json_t *curves = json_object_get(json_object_get(data_of_page(), "heat"), "curves");
    json_t *shares = json_object_get(json_array_get(curves, 0), "shares");
    size_t last = json_array_size(shares) - 1;
    ck_assert_uint_eq(json_array_size(curves), 2);
    ck_assert_double_eq(json_number_value(json_array_get(shares, last - 1)), 1);
    ck_assert_double_eq_tol(json_number_value(json_array_get(shares, last)), 0.5, 0.01);
}

START_TEST(a_page_holds_only_the_selected_functions)
{
    known_write_log(known_profile());
    assert_contains(shell(EXPORT "--format flamegraph log").out, "\"name\":\"walk\"");

    const char *page = shell(EXPORT "--format flamegraph --ignore walk log").out;
    assert_contains(page, "\"name\":\"parse\"");
    assert_lacks(page, "\"name\":\"walk\"");
}

START_TEST(a_page_has_the_functions_of_the_report)
{
    struct hc_profile *profile = known_empty_profile();
    const struct hc_object *source = known_object(profile, "source");
    const struct hc_object *objects[] = {
        &(struct hc_object){.name = "namesake", .start = 1},
        &(struct hc_object){.name = "namesake", .start = 2},
        &(struct hc_object){.name = "copy", .file = "a.c", .line = 3, .start = 3},
        &(struct hc_object){.name = "copy", .file = "a.c", .line = 3, .start = 4},
        &(struct hc_object){.name = "tier 1", .kind = HC_OBJECT_JIT, .origin = source},
        &(struct hc_object){.name = "tier 2", .kind = HC_OBJECT_JIT, .origin = source},
    };
    g_autoptr(GString) names = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(objects); i++)
        known_row(profile, known_call(profile, NULL, objects[i], 0), known_weight(1));
    known_write_log(profile);

    json_t *functions = json_object_get(data_of_page(), "functions");
    for (size_t i = 0; i < json_array_size(functions); i++)
        g_string_append_printf(
            names, "%s, ",
            json_string_value(json_object_get(json_array_get(functions, i), "name")));
    ck_assert_str_eq(names->str, "all, namesake, namesake, copy, tier 1 [compiled], source, ");
}

START_TEST(a_page_has_the_note_on_anonymous_code)
{
    struct hc_profile *profile = known_empty_profile();

    known_samples(profile, HC_NAME_ANONYMOUS, 100, HC_STACK_WHOLE);
    known_write_log(profile);
    assert_contains(shell(EXPORT "--format flamegraph log").out, "no perf map names");
}

/* The log names a.c, and has the fingerprint of `ran` for it unless that is NULL. */
static void write_run_of_source(const char *ran)
{
    struct hc_profile *profile = known_empty_profile();
    g_autofree char *path = g_canonicalize_filename("a.c", NULL);
    struct hc_object like = {.name = "work", .file = path, .line = 1};

    known_row(profile, known_call(profile, NULL, &like, 1), known_weight(1));
    if (ran) {
        g_autofree char *sha256 = g_compute_checksum_for_string(G_CHECKSUM_SHA256, ran, -1);

        hc_catalog_add_fingerprint(
            profile->catalog,
            &(struct hc_fingerprint){.path = path, .size = strlen(ran), .sha256 = sha256});
    }
    known_write_log(profile);
}

START_TEST(an_export_says_whose_source_it_holds)
{
    write_run_of_source("our secret\n");

    struct outcome outcome = shell("echo our secret >a.c; " EXPORT "--format flamegraph log");
    assert_contains(outcome.out, "our secret");
    assert_contains(outcome.err, "the page holds source text from '/");
    assert_contains(outcome.err, "/a.c'; --no-source leaves it out\n");

    outcome = shell(EXPORT "--format flamegraph --no-source log");
    assert_lacks(outcome.out, "our secret");
    ck_assert_str_eq(outcome.err, "");
}

static const struct {
    const char *ran;
    const char *notice;
} other_sources[] = {{NULL, ""}, {"a guess\n", "a.c has changed since the run"}};

START_TEST(a_page_tells_nothing_of_a_file_that_is_not_the_one_that_ran)
{
    write_run_of_source(other_sources[_i].ran);

    const char *without_file = shell(EXPORT "--format flamegraph log").out;
    struct outcome outcome = shell("mkdir moved; echo our secret | tee a.c >moved/a.c; " EXPORT
                                   "--format flamegraph --source-dir moved log");
    ck_assert_int_eq(outcome.status, 0);
    ck_assert(g_str_equal(outcome.out, without_file));
    assert_contains(outcome.err, other_sources[_i].notice);
    assert_lacks(outcome.err, "holds source text");
}

TEST_CASE("page")
{
    tcase_add_test(tests, an_export_says_whose_source_it_holds);
    tcase_add_loop_test(tests, a_page_tells_nothing_of_a_file_that_is_not_the_one_that_ran, 0,
                        G_N_ELEMENTS(other_sources));
    tcase_add_test(tests, heat_passes_from_one_phase_to_the_next);
    tcase_add_test(tests, a_long_run_is_cut_into_few_slices_that_end_at_its_flushes);
    tcase_add_test(tests, a_run_keeps_to_its_flushes_beside_one_that_times_each_sample);
    tcase_add_test(tests, a_page_holds_only_the_selected_functions);
    tcase_add_test(tests, a_page_has_the_functions_of_the_report);
    tcase_add_test(tests, a_page_has_the_note_on_anonymous_code);
}
