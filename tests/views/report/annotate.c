/* annotate.c - lines of a known profile, with its source in place, moved, changed or gone. */
#include "support/known.h"
#include "support/support.h"

static const char SOURCE[] = "int before(void)\n{\n}\n"
                             "int work(void)\n{\n\tspin();\n\treturn work();\n}\n"
                             "int after;\n";

static const char WITH_SOURCE[] = "    self   total   of it  line  source\n"
                                  "                             4  int work(void)\n"
                                  "                             5  {\n"
                                  "   75.0%   75.0%   75.0%     6          spin();\n"
                                  "   25.0%   50.0%   50.0%     7          return work();\n"
                                  "                             8  }\n";

static const char WITHOUT_SOURCE[] = "    self   total   of it  line\n"
                                     "   75.0%   75.0%   75.0%     6\n"
                                     "   25.0%   50.0%   50.0%     7\n";

static const guint64 SAVED_NS = 1700000000500000000;

/* Writes src/work.c, and the log of a run of the file "program". */
static struct hc_profile *run_with_source(const char *source, bool has_fingerprint)
{
    struct hc_profile *profile = known_empty_profile();
    g_autofree char *path = g_canonicalize_filename("src/work.c", NULL);
    g_autofree char *sha256 = g_compute_checksum_for_string(G_CHECKSUM_SHA256, source, -1);
    struct hc_object like = {.name = "work",
                             .file = path,
                             .line = 4,
                             .module =
                                 hc_catalog_module(profile->catalog, "program", "program", "")};
    const struct hc_node *call = known_call(profile, NULL, &like, 7);

    known_row(profile, known_call(profile, NULL, &like, 6), known_weight(100));
    known_row(profile, known_call(profile, call, &like, 6), known_weight(50));
    known_row(profile, known_call(profile, call, &like, 7), known_weight(50));
    if (has_fingerprint)
        hc_catalog_add_fingerprint(
            profile->catalog,
            &(struct hc_fingerprint){
                .path = path, .size = strlen(source), .mtime_ns = SAVED_NS, .sha256 = sha256});
    shell("mkdir src");
    ck_assert(g_file_set_contents(path, source, -1, NULL));
    known_write_log(profile);
    return profile;
}

START_TEST(lines_are_shown_with_their_shares)
{
    run_with_source(SOURCE, true);

    const char *view = known_view("annotate work");
    assert_contains(view, "lines of work: 100.0% self, 100.0% total\n");
    ck_assert_msg(g_str_has_suffix(view, WITH_SOURCE), "%s", view);
    assert_contains(known_view("annotate work --context 0"),
                    "work(void)\n                           ...\n");
    ck_assert_str_eq(known_view("report --by line"), "    self   total  line      function\n"
                                                     "   75.0%   75.0%  work.c:6  work\n"
                                                     "   25.0%   50.0%  work.c:7  work\n");
}

static const struct {
    const char *change;
    const char *flags;
    const char *status;
    const char *note; /* NULL if the source is shown */
} changes[] = {
    {"touch src/work.c", "", "verified", NULL},
    {"sed -i 's/$/\\r/; 1s/^/\\xef\\xbb\\xbf/' src/work.c", "", "verified", NULL},
    {"mkdir new && mv src new", "--source-dir new/", "verified", NULL},
    {"mkdir -p new/src && mv src/work.c new && echo other >new/src/work.c", "--source-dir new",
     "verified", NULL},
    {"mv src moved", "", "missing", "src/work.c is missing (No such file"},
    {"rm src/work.c && mkfifo src/work.c", "", "missing", "no regular file"},
    {"sed -i s/spin/span/ src/work.c", "", "changed", "src/work.c has changed since the run"},
    {"sed -i 1d src/work.c", "--trust-source", "changed", "has changed since the run"},
    {"touch -d 2020-01-01 program", "", "newer", "was changed after the program was built"},
    {"touch -d @1700000000.25 program", "", "newer", "after the program was built"},
    {"touch -d @1700000000 program", "", "verified", NULL},
    {"touch -d 2020-01-01 program", "--trust-source", "newer", NULL},
};

START_TEST(only_the_source_that_ran_is_shown)
{
    g_autofree char *arguments = g_strconcat("annotate work ", changes[_i].flags, NULL);

    run_with_source(SOURCE, true);
    ck_assert_int_eq(shell("%s", changes[_i].change).status, 0);

    const char *view = known_view(arguments);
    assert_contains(view, changes[_i].note ? WITHOUT_SOURCE : WITH_SOURCE);
    if (changes[_i].note)
        assert_contains(view, changes[_i].note);

    json_t *report = shell_json("\"$HOTCHARGE\" %s --json log", arguments);
    json_t *listing = json_array_get(json_object_get(report, "listings"), 0);
    json_t *first = json_array_get(json_object_get(listing, "lines"), 0);
    ck_assert_str_eq(json_string_value(json_object_get(listing, "source_status")),
                     changes[_i].status);
    ck_assert_pstr_eq(json_string_value(json_object_get(first, "text")),
                      changes[_i].note ? NULL : "int work(void)");
}

START_TEST(a_source_with_no_fingerprint_needs_trust)
{
    run_with_source(SOURCE, false);
    assert_contains(known_view("annotate work"), WITHOUT_SOURCE);
    assert_contains(known_view("annotate work --trust-source"), WITH_SOURCE);
    assert_contains(known_view("annotate work --trust-source"), "may be wrong");
}

START_TEST(one_source_is_not_shown_for_two_builds)
{
    struct hc_profile *profile = run_with_source(SOURCE, true);
    struct hc_object rebuilt = *(struct hc_object *)profile->catalog->objects->pdata[0];

    rebuilt.module = hc_catalog_module(profile->catalog, "program", "program", "b2");
    known_row(profile, known_call(profile, NULL, &rebuilt, 5), known_weight(1));
    known_write_log(profile);
    assert_contains(known_view("annotate work"), "they are of several versions");
    assert_lacks(known_view("annotate work"), "spin");
}

START_TEST(one_source_is_not_shown_for_runs_of_two_versions)
{
    run_with_source("edited\n\n\n\n\nspin\n\n", true);
    shell("mv log other");
    run_with_source(SOURCE, true);
    assert_contains(known_view("annotate work log"), "spin");

    const char *const orders[] = {"annotate work other", "annotate work log other"};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        assert_contains(known_view(orders[i]), "they are of several versions");
        assert_lacks(known_view(orders[i]), "spin");
    }
}

START_TEST(any_bytes_stay_harmless_text)
{
    run_with_source("\xef\xbb\xbf\r\n\r\r\nwork\r\n\xe9\tx\r\n\033[2J\a\r\nno newline", true);

    const char *view = known_view("annotate work");
    assert_contains(view, " 4  work\n");
    assert_contains(view, " 5  \ufffd       x\n");
    assert_contains(view, " 6  \\x1b[2J\\x07\n");
    assert_contains(view, " 7  no newline\n");
    assert_lacks(shell("\"$HOTCHARGE\" annotate --json work log").out, "\033");
}

START_TEST(code_with_no_lines_says_so)
{
    known_write_log(known_profile());
    assert_contains(known_view("annotate parse"), "   60.0%   60.0%  100.0%  none\n"
                                                  "  note: the log has no source lines");
}

TEST_CASE("annotate")
{
    tcase_add_test(tests, lines_are_shown_with_their_shares);
    tcase_add_loop_test(tests, only_the_source_that_ran_is_shown, 0, G_N_ELEMENTS(changes));
    tcase_add_test(tests, a_source_with_no_fingerprint_needs_trust);
    tcase_add_test(tests, one_source_is_not_shown_for_two_builds);
    tcase_add_test(tests, one_source_is_not_shown_for_runs_of_two_versions);
    tcase_add_test(tests, any_bytes_stay_harmless_text);
    tcase_add_test(tests, code_with_no_lines_says_so);
}
