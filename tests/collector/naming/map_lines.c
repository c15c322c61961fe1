/* map_lines.c - what the lines of a perf map come to. */
#include "collector/naming/perf_map_names.h"
#include "collector/naming/perf_map_ranges.h"
#include "support/support.h"

static const struct {
    const char *text, *name, *file;
    guint32 line;
} names[] = {
    {"JS:*hot /x/a.js:3:13", "hot", "/x/a.js", 3},
    {"JS:+'hot /x/a.js:3:13", "hot", "/x/a.js", 3},
    {"LazyCompile:~get size /my files/a.js:4:1", "get size", "/my files/a.js", 4},
    {"LazyCompile:*hot /x/a:b.js:3", "hot", "/x/a:b.js", 3},
    {"LazyCompile:~f [eval]:2", "f", "[eval]", 2},
    {"JS:^ file:///x/a%20b.mjs:1:1", "(anonymous)", "/x/a b.mjs", 1},
    {"JS:~run node:internal/main:9:2", "run", "node:internal/main", 9},
    {"JS:~f [eval]:1:2", "f", "[eval]", 1},
    {"JS:o*hot /x/a.js:3:13", "hot", "/x/a.js", 3},
    {"JS:o+'open /x/a.js:3:13", "open", "/x/a.js", 3},
    {"JS:open /x/a.js:3:13", "open", "/x/a.js", 3},
    {"JS:bare", "bare", "", 0},
    {"py::Shape.area:/x/a.py", "Shape.area", "/x/a.py", 0},
    {"int Hot.heavy(int, long)", "int Hot.heavy(int, long)", "", 0},
    {"JS:*\xff /a.js:1:1", "\xff", "/a.js", 1},
};

START_TEST(names_are_taken_apart)
{
    struct hc_catalog *catalog = hc_catalog_new();
    const struct hc_object *object = hc_perf_map_object(catalog, names[_i].text);

    ck_assert_str_eq(object->name, names[_i].name);
    ck_assert_str_eq(object->file, names[_i].file);
    ck_assert_uint_eq(object->line, names[_i].line);
    hc_catalog_free(catalog);
}

START_TEST(a_later_line_takes_only_the_addresses_it_covers)
{
    static const char *const lines[] = {"1 a a", "0x3\t0x2\tb", "4 2 c", "c 1 d"};
    struct hc_catalog *catalog = hc_catalog_new();
    struct hc_perf_map_ranges *ranges = hc_perf_map_ranges_new();
    struct hc_perf_map_entry entry;
    char found[15] = "";

    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        ck_assert(hc_perf_map_entry_parse(lines[i], &entry) &&
                  hc_perf_map_ranges_add(ranges, &entry));
    for (size_t address = 0; address + 1 < sizeof found; address++) {
        const struct hc_object *object = hc_perf_map_ranges_find(ranges, catalog, address);

        found[address] = *(object ? object->name : ".");
    }
    ck_assert_str_eq(found, ".aabccaaaaa.d.");
    hc_perf_map_ranges_free(ranges);
    hc_catalog_free(catalog);
}

TEST_CASE("map_lines")
{
    tcase_add_loop_test(tests, names_are_taken_apart, 0, G_N_ELEMENTS(names));
    tcase_add_test(tests, a_later_line_takes_only_the_addresses_it_covers);
}
