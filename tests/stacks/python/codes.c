/* codes.c - the collector remembers what a process does of its code objects, and little more. */
#include "collector/naming/python_codes.h"
#include "stacks/python/python.h"

static struct hc_frame frame_of(uint32_t stamp)
{
    return (struct hc_frame){.address = 0x7000, .size = stamp, .kind = HC_FRAME_PYTHON};
}

static void describe(struct hc_python_codes *codes, uint32_t stamp)
{
    struct hc_frame frame = frame_of(stamp);
    g_autofree struct hc_python_code_record *record = g_malloc0(sizeof *record + 32);

    record->id = hc_python_code_id(&frame);
    g_snprintf(record->name_and_file, 16, "f%u", stamp);
    hc_python_codes_add(codes, record);
}

static const char *name_of(struct hc_python_codes *codes, uint32_t stamp)
{
    struct hc_frame frame = frame_of(stamp);
    const struct hc_object *function = hc_python_codes_find(codes, &frame);

    return function ? function->name : "";
}

START_TEST(churn_displaces_only_what_the_process_forgets)
{
    enum { TURNS = 20000 };
    struct hc_catalog *catalog = hc_catalog_new();
    struct hc_python_codes *codes = hc_python_codes_new(catalog, NULL);

    describe(codes, 1);
    for (uint32_t turn = 0; turn <= TURNS; turn++)
        describe(codes, turn * HC_DESCRIBED_PYTHON_CODES);
    ck_assert_str_eq(name_of(codes, 1), "f1");
    ck_assert_str_eq(name_of(codes, HC_DESCRIBED_PYTHON_CODES), "");
    ck_assert_str_ne(name_of(codes, (TURNS - HC_MOST_FRAMES) * HC_DESCRIBED_PYTHON_CODES), "");
    hc_python_codes_free(codes);
    hc_catalog_free(catalog);
}
END_TEST

static const char SOURCE[] = "class Outer:\n"
                             "    text = '''\n"
                             "def in_text(): \\'''\n"
                             "'''\n"
                             "# class InComment:\n"
                             "    @first(\n"
                             "lambda: ')')\n"
                             "    @second\n"
                             "    async def method(self):  # it's\n"
                             "        total = 1 + \\\n"
                             "2\n"
                             "        def brief(): return [x for x in y]\n"
                             "        return lambda: 0\n"
                             "define = lambda: 0\n"
                             "def last(\n";

static const struct {
    guint32 line;
    const char *name;
    const char *qualified;
} definitions[] = {
    {1, "<module>", "<module>"},
    {1, "Outer", "Outer"},
    {7, "<lambda>", "Outer.<lambda>"},
    {6, "method", "Outer.method"},
    {12, "brief", "Outer.method.<locals>.brief"},
    {12, "<listcomp>", "Outer.method.<locals>.brief.<locals>.<listcomp>"},
    {13, "<lambda>", "Outer.method.<locals>.<lambda>"},
    {14, "<lambda>", "<lambda>"},
    {12, "since_edited", "since_edited"},
};

START_TEST(a_name_is_qualified_from_its_source)
{
    struct hc_python_scopes *scopes = hc_python_scopes_new();
    g_autofree char *path = g_canonicalize_filename("source.py", NULL);

    ck_assert(g_file_set_contents(path, SOURCE, -1, NULL));
    if (_i == 1)
        shell("sed -i '1s/^/\\xef\\xbb\\xbf/; s/$/\\r/' source.py");
    for (size_t i = 0; i < G_N_ELEMENTS(definitions); i++) {
        g_autofree char *name =
            hc_python_scopes_qualify(scopes, definitions[i].name, path, definitions[i].line);

        ck_assert_str_eq(name, definitions[i].qualified);
    }
    hc_python_scopes_free(scopes);
}
END_TEST

TEST_CASE("codes")
{
    tcase_add_loop_test(tests, a_name_is_qualified_from_its_source, 0, 2);
    tcase_add_test(tests, churn_displaces_only_what_the_process_forgets);
}
