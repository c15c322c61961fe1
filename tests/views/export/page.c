/* page.c - the flame graph page, as data and in a browser. */
#include "views/export/logs.h"

#include <unistd.h>

#define HOSTILE "</script><img src=x><!--<script> \"'`&amp;@SCRIPT@\\"
#define LINE_SEPARATOR "\xe2\x80\xa8"

enum { LEAVES = 20000 };

/* Four seconds: parse for one, walk and two odd names for two, and then 20,000 small functions. */
static void write_log_of_phases(void)
{
    struct hc_profile *profile = known_empty_profile();
    struct known_log log = known_log_open("log", profile);
    struct hc_trigger trigger = {.time_ns = 2000000000, .object = known_object(profile, "walk")};

    profile->sum.command = hc_catalog_text(profile->catalog, "</title>" HOSTILE);
    known_samples(profile, "main|parse", 150, HC_STACK_WHOLE);
    known_samples(profile, "main|parse|lex", 100, HC_STACK_WHOLE);
    known_log_flush(&log);

    known_samples(profile, "main|walk|walk", 250, HC_STACK_WHOLE);
    add_callee_of_main(profile, HOSTILE LINE_SEPARATOR, (struct hc_weight){200, 800000000});
    add_callee_of_main(profile, "operator||", (struct hc_weight){50, 200000000});
    g_array_append_vals(profile->sum.triggers, &trigger, 1);
    known_log_flush(&log);

    for (int i = 0; i < LEAVES; i++) {
        g_autofree char *name = g_strdup_printf("leaf_%d", i);

        add_callee_of_main(profile, name, (struct hc_weight){1, 1000000000 / LEAVES});
    }
    known_log_end(&log);
}

/* What reader.js saw in the page of "log". */
static json_t *read_in_browser(void)
{
    struct outcome outcome = shell(
        EXPORT
        "-o page.html log && "
        "{ echo '<script>'; cat \"$SOURCE_DIR/tests/views/export/reader.js\"; echo '</script>'; } "
        ">>page.html && "
        "HOME=$PWD timeout 55 chromium --headless --disable-gpu --disable-quic "
        "--no-first-run --disable-background-networking --disable-component-update "
        "--disable-sync --user-data-dir=browser %s --enable-logging=stderr "
        "--window-size=1200,900 --dump-dom \"file://$PWD/page.html\" >dom && "
        "sed -n 's|^<html lang=\"en\">\\(.*\\)</html>$|\\1|p' dom",
        geteuid() == 0 ? "--no-sandbox" : "");
    g_autofree char *notes = g_uri_unescape_string(outcome.out, NULL);
    json_t *seen = notes ? json_loads(notes, 0, NULL) : NULL;
    const char *uncaught = strstr(outcome.err, "Uncaught");

    ck_assert_msg(seen && !uncaught, "%.2000s", uncaught ? uncaught : outcome.err);
    return seen;
}

static const char *const sights[][2] = {
    {"whole", "parse 25, lex 10, walk 25"},
    {"title", "</title>" HOSTILE " - hotcharge"},
    {"tooltip", "lex; total 10.0%, 0.40 s, 100 samples; self 10.0%, 0.40 s"},
    {"hostile", HOSTILE "\\u2028"},
    {"trigger", "1 trigger fired; 2.00 s: walk"},
    {"zoomed", "parse 100, lex 40, walk 0"},
    {"unzoomed", "parse 25, lex 10, walk 25"},
    {"recursive", "25.0% matched, 1.00 s; 2 marked"},
    {"pattern", "35.0% matched, 1.40 s; 3 marked"},
    {"literal", "5.0% matched, 0.20 s; 1 marked"},
    {"invalid", "no match; 0 marked"},
    {"early", "0.00 s to 1.00 s: 250 samples; parse 100, lex 40, walk 0"},
    {"middle", "1.00 s to 3.00 s: 500 samples; parse 0, lex 0, walk 50"},
    {"restored", "parse 25, lex 10, walk 25"},
};

START_TEST(a_reader_can_zoom_search_and_choose_a_range)
{
    write_log_of_phases();

    json_t *seen = read_in_browser();
    for (size_t i = 0; i < G_N_ELEMENTS(sights); i++)
        ck_assert_pstr_eq(json_string_value(json_object_get(seen, sights[i][0])), sights[i][1]);
    ck_assert_double_eq(number_at(seen, "triggerPlace"), 50);
    ck_assert_double_eq(number_at(seen, "leaf"), 100);
    ck_assert_double_lt(number_at(seen, "elements"), 500);
    ck_assert_double_eq(number_at(seen, "requests"), 0);
    json_decref(seen);
}

static json_t *data_of_page(void)
{
    return shell_json(EXPORT "--format flamegraph log | "
                             "sed -n 's|^<script id=\"data\"[^>]*>\\(.*\\)</script>|\\1|p'");
}

START_TEST(a_long_run_is_cut_into_few_slices_that_keep_every_sample)
{
    struct hc_profile *profile = known_empty_profile();
    struct known_log log = known_log_open("log", profile);
    json_int_t samples = 0;

    for (int flush = 0; flush < 1000; flush++) {
        known_samples(profile, "main", 60, HC_STACK_WHOLE);
        known_log_flush(&log);
    }
    known_log_end(&log);

    json_t *slices = json_object_get(data_of_page(), "slices");
    for (size_t i = 0; i < json_array_size(slices); i++) {
        json_t *cells = json_object_get(json_array_get(slices, i), "cells");

        samples += json_integer_value(json_array_get(cells, 1));
    }
    ck_assert_int_eq(samples, 60000);
    ck_assert_uint_le(json_array_size(slices), 400);
    ck_assert_uint_ge(json_array_size(slices), 200);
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
    const struct hc_object objects[] = {
        {.name = "namesake", .start = 1},
        {.name = "namesake", .start = 2},
        {.name = "copy", .file = "a.c", .line = 3, .start = 3},
        {.name = "copy", .file = "a.c", .line = 3, .start = 4},
        {.name = "tier 1", .kind = HC_OBJECT_JIT, .origin = source},
        {.name = "tier 2", .kind = HC_OBJECT_JIT, .origin = source},
    };
    g_autoptr(GString) names = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(objects); i++)
        known_row(profile, known_call(profile, NULL, &objects[i], 0), known_weight(1));
    known_write_log(profile);

    json_t *functions = json_object_get(data_of_page(), "functions");
    for (size_t i = 0; i < json_array_size(functions); i++)
        g_string_append_printf(
            names, "%s, ",
            json_string_value(json_object_get(json_array_get(functions, i), "name")));
    ck_assert_str_eq(names->str, "(callers unknown), namesake, namesake, copy, tier 1, ");
}

START_TEST(a_page_has_the_note_on_anonymous_code)
{
    struct hc_profile *profile = known_empty_profile();

    known_samples(profile, HC_NAME_ANONYMOUS, 100, HC_STACK_WHOLE);
    known_write_log(profile);
    assert_contains(shell(EXPORT "--format flamegraph log").out, "no perf map names");
}

TEST_CASE("page")
{
    tcase_add_test(tests, a_reader_can_zoom_search_and_choose_a_range);
    tcase_add_test(tests, a_long_run_is_cut_into_few_slices_that_keep_every_sample);
    tcase_add_test(tests, a_page_holds_only_the_selected_functions);
    tcase_add_test(tests, a_page_has_the_functions_of_the_report);
    tcase_add_test(tests, a_page_has_the_note_on_anonymous_code);
}
