/* pprof.c - decodes the export by the field numbers of pprof's profile.proto. */
#include "views/export/logs.h"

/* A number, or the bytes of a string, message or packed list. */
struct value {
    bool found;
    guint64 number;
    const guint8 *at;
    const guint8 *end;
};

static guint64 take_varint(struct value *bytes)
{
    guint64 number = 0;

    for (int shift = 0;; shift += 7) {
        if (bytes->at >= bytes->end || shift > 63)
            ck_abort_msg("a number runs past its end");
        number |= (guint64)(*bytes->at & 0x7f) << shift;
        if (*bytes->at++ < 0x80)
            return number;
    }
}

/* One occurrence of a field, counted from 0. A field that is left out reads as zero. */
static struct value nth(struct value message, guint field, guint64 index)
{
    while (message.at < message.end) {
        guint64 key = take_varint(&message);
        struct value value = {.found = true, .number = take_varint(&message), .at = message.at};

        if ((key & 7) == 2)
            message.at += value.number;
        value.end = message.at;
        if (key >> 3 == field && index-- == 0)
            return value;
    }
    return (struct value){0};
}

static guint64 number_in(struct value message, guint field)
{
    return nth(message, field, 0).number;
}

static struct value with_id(struct value profile, guint field, guint64 id)
{
    for (guint i = 0;; i++) {
        struct value message = nth(profile, field, i);

        ck_assert_msg(message.found, "field %u has no id %u", field, (guint)id);
        if (number_in(message, 1) == id)
            return message;
    }
}

static const char *text_in(struct value profile, struct value message, guint field)
{
    struct value text = nth(profile, 6, number_in(message, field));

    ck_assert(text.found);

    g_autofree char *copy = g_strndup((const char *)text.at, text.number);
    return g_intern_string(copy);
}

static struct value exported(struct hc_profile *profile)
{
    static char *bytes;
    gsize length = 0;

    known_write_log(profile);
    ck_assert_int_eq(shell(EXPORT "--format pprof -o out.gz log && gunzip out.gz").status, 0);
    ck_assert(g_file_get_contents("out", &bytes, &length, NULL));
    return (struct value){.at = (guint8 *)bytes, .end = (guint8 *)bytes + length};
}

/* A line for each sample: its functions, its values and its labels. */
static char *list_samples(struct value profile)
{
    GString *lines = g_string_new("\n");

    for (guint i = 0; nth(profile, 2, i).found; i++) {
        struct value sample = nth(profile, 2, i);

        for (struct value ids = nth(sample, 1, 0); ids.at < ids.end;) {
            struct value line = nth(with_id(profile, 4, take_varint(&ids)), 4, 0);
            struct value function = with_id(profile, 5, number_in(line, 1));

            g_string_append_printf(lines, "%s ", text_in(profile, function, 2));
        }
        for (struct value values = nth(sample, 2, 0); values.at < values.end;)
            g_string_append_printf(lines, "%" G_GUINT64_FORMAT " ", take_varint(&values));
        for (guint k = 0; nth(sample, 3, k).found; k++)
            g_string_append_printf(lines, "%s=%s ", text_in(profile, nth(sample, 3, k), 1),
                                   text_in(profile, nth(sample, 3, k), 2));
        g_string_append_c(lines, '\n');
    }
    return g_string_free(lines, FALSE);
}

START_TEST(samples_are_innermost_first_with_counts_times_and_labels)
{
    struct hc_profile *known = known_profile();

    hc_catalog_add_thread(known->catalog, known->catalog->processes->pdata[0], 71, "second");
    known_samples(known, "main|bad\xff\n", 2000, HC_STACK_WHOLE);

    struct value profile = exported(known);
    g_autofree char *samples = list_samples(profile);
    assert_contains(samples, "\nmain 50 200000000 thread=first tid=70 process=demo pid=70 \n");
    assert_contains(samples, "\nparse main 200 800000000 ");
    assert_contains(samples, "\nwalk walk walk main 150 600000000 ");
    assert_contains(samples, "\nparse walk walk main 100 400000000 ");
    assert_contains(samples, "\nbad\xef\xbf\xbd\\x0a main 2000 8000000000 thread=second tid=71 ");
    ck_assert(!nth(profile, 2, 5).found);
}

START_TEST(the_header_gives_units_period_and_duration)
{
    struct value profile = exported(known_profile());

    ck_assert_uint_eq(number_in(profile, 6), 0); /* the length of the first string */
    ck_assert_str_eq(text_in(profile, nth(profile, 1, 0), 1), "samples");
    ck_assert_str_eq(text_in(profile, nth(profile, 1, 0), 2), "count");
    ck_assert_str_eq(text_in(profile, nth(profile, 1, 1), 1), "cpu");
    ck_assert_str_eq(text_in(profile, nth(profile, 1, 1), 2), "nanoseconds");
    ck_assert_str_eq(text_in(profile, nth(profile, 11, 0), 2), "nanoseconds");
    ck_assert_uint_eq(number_in(profile, 12), KNOWN_PERIOD_NS);
    ck_assert_uint_eq(number_in(profile, 10), 2000000000);
}

START_TEST(a_location_has_its_source_and_a_symbolized_module)
{
    struct value profile = exported(known_profile());
    struct value location = nth(profile, 4, 0);
    struct value mapping = with_id(profile, 3, number_in(location, 2));
    struct value function = with_id(profile, 5, number_in(nth(location, 4, 0), 1));

    ck_assert_str_eq(text_in(profile, mapping, 5), "/libdemo.so");
    ck_assert_uint_eq(number_in(mapping, 7), 1);
    ck_assert_str_eq(text_in(profile, function, 4), "demo.c");
    ck_assert_uint_eq(number_in(function, 5), 7);
}

START_TEST(an_included_line_is_in_its_own_file)
{
    struct hc_profile *known = known_empty_profile();
    const struct hc_site *site = hc_catalog_site(known->catalog, "", "cases.inc", 900, NULL);

    known_row(known,
              hc_catalog_node(known->catalog, NULL, known_object(known, "eval"), 900, site,
                              HC_STACK_WHOLE),
              known_weight(1));

    struct value profile = exported(known);
    struct value line = nth(nth(profile, 4, 0), 4, 0);
    ck_assert_uint_eq(number_in(line, 2), 900);
    ck_assert_str_eq(text_in(profile, with_id(profile, 5, number_in(line, 1)), 4), "cases.inc");
}

START_TEST(the_program_is_the_first_mapping)
{
    struct hc_profile *known = known_profile();
    struct hc_object like = {
        .name = "solve", .module = hc_catalog_module(known->catalog, "a.solver", "/a.solver", "")};

    known_row(known, known_call(known, NULL, &like, 0), known_weight(1));

    struct value profile = exported(known);
    ck_assert_str_eq(text_in(profile, nth(profile, 3, 0), 5), "/a.solver");
}

TEST_CASE("pprof")
{
    tcase_add_test(tests, samples_are_innermost_first_with_counts_times_and_labels);
    tcase_add_test(tests, the_header_gives_units_period_and_duration);
    tcase_add_test(tests, a_location_has_its_source_and_a_symbolized_module);
    tcase_add_test(tests, an_included_line_is_in_its_own_file);
    tcase_add_test(tests, the_program_is_the_first_mapping);
}
