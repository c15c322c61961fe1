/* cache.c - the copies of DWARF that are kept between runs, and the units kept within one. */
#include "collector/symbols/binaries.h"
#include "collector/symbols/dwarf_cache.h"

#include <unistd.h>

#define COPIES "caches/hotcharge/*.dwarf"
#define BUILD_COMPRESSED BUILD_SHAPES "-g -gz -Wl,--build-id=0x0123456789abcdef "

enum { UNITS = 80 }; /* more than are read in one batch */

static void use_own_cache(void)
{
    g_autofree char *caches = g_canonicalize_filename("caches", NULL);
    g_setenv("XDG_CACHE_HOME", caches, TRUE);
}

/* Where a new run finds `outer` to be defined. */
static void assert_outer_is_in(const char *file)
{
    hc_symbols_free(symbols);
    symbols = hc_symbols_new();
    struct hc_binary *binary = capture_file("lib.so");
    struct hc_source_line line =
        hc_binary_declaration(binary, function_in(binary, symbol_range("lib.so", "outer")));
    ck_assert_ptr_nonnull(line.file);
    assert_contains(line.file, file);
}

START_TEST(a_later_run_uses_the_same_copy)
{
    must_run(BUILD_COMPRESSED);
    assert_outer_is_in("shapes.c");
    must_run("ln " COPIES " first && touch -d 2001-01-01 first");
    assert_outer_is_in("shapes.c");
    must_run("test first -ef " COPIES " && test -n \"$(find first -mtime -1)\"");
    must_run("grep caches/hotcharge /proc/%d/maps", getpid());
}

static const char *const damages[] = {
    "truncate -s 0",
    "truncate -s 500",
    "sed -i s/shapes/shades/g",
};

START_TEST(a_damaged_copy_is_made_again)
{
    must_run(BUILD_COMPRESSED);
    assert_outer_is_in("shapes.c");
    must_run("cp " COPIES " sound && chmod u+w " COPIES " && %s " COPIES, damages[_i]);
    assert_outer_is_in("shapes.c");
    must_run("cmp sound " COPIES);
}

/* The last is a whole number of the chunks that are inflated at once. */
static const int section_sizes[] = {1000, 1000000, 1 << 20};

START_TEST(a_compressed_section_is_copied_exactly)
{
    must_run(BUILD_SHAPES "-g -Wl,--build-id && seq 999999 | head -c %d > plain && "
                          "objcopy --add-section .debug_extra=plain lib.so && "
                          "objcopy --compress-debug-sections=zlib lib.so",
             section_sizes[_i]);
    assert_outer_is_in("shapes.c");
    must_run("objcopy --dump-section .debug_extra=copied " COPIES " rest && cmp plain copied");
}

START_TEST(other_dwarf_under_the_same_build_id_has_its_own_copy)
{
    must_run(BUILD_COMPRESSED);
    assert_outer_is_in("shapes.c");
    must_run(BUILD_COMPRESSED "-fdebug-prefix-map=\"$SOURCE_DIR\"=/moved");
    assert_outer_is_in("/moved/");
}

START_TEST(a_split_unit_is_found_beside_a_cached_file)
{
    must_run("mkdir built && cd built && gcc -g -gsplit-dwarf -c" SHAPES "&& "
             "gcc -shared -Wl,--build-id -o lib.so shapes.o && truncate -s +1M lib.so && mv * ..");
    struct hc_binary *binary = capture_file("lib.so");
    struct range outer = symbol_range("lib.so", "outer");
    struct hc_source_line lines[3];
    size_t most = 0;
    for (uint64_t i = 0; i < outer.size; i++) {
        size_t count = hc_binary_lines(binary, outer.start + i, lines, G_N_ELEMENTS(lines));
        most = MAX(most, count);
    }
    ck_assert_uint_eq(most, 3);
    must_run("ls " COPIES);
}

START_TEST(lines_need_no_cache)
{
    must_run("touch caches && " BUILD_COMPRESSED);
    assert_outer_is_in("shapes.c");
}

START_TEST(the_oldest_copies_go_and_nothing_else)
{
    must_run(BUILD_COMPRESSED "&& mkdir -p caches/hotcharge && cd caches/hotcharge && "
                              "touch -d 2001-01-01 old.dwarf notes");
    if (_i == 0)
        must_run("cd caches/hotcharge && seq -f %%g.dwarf 2 %d | xargs touch",
                 HC_MOST_CACHED_COPIES);
    else
        must_run("cd caches/hotcharge && truncate -s %d old.dwarf && touch -r notes old.dwarf",
                 HC_MOST_CACHED_BYTES);
    assert_outer_is_in("shapes.c");
    must_run("cd caches/hotcharge && test ! -e old.dwarf && ls notes 0123456789abcdef-*");
}

#define UNLIST "objcopy -R .debug_aranges"

/* What is done to the objects, and the flags that link them. */
static const struct {
    const char *change, *flags;
} unit_builds[] = {
    {"true", ""},
    {"true", "-gz"},
    {"ls *.o | xargs -n 1 " UNLIST, ""},
    {"ls *[347].o | xargs -n 1 " UNLIST, "-gz"},
};

START_TEST(units_that_were_closed_give_the_same_lines)
{
    must_run("for i in $(seq %d); do printf '.file 1 \"/unit%%d.c\"\\n.globl f%%d\\n"
             ".type f%%d,%%%%function\\nf%%d:\\n.loc 1 %%d\\nnop\\n.size f%%d,.-f%%d\\n' "
             "$i $i $i $i $i $i $i | as -g -o $i.o; done && %s && "
             "gcc -shared %s -o lib.so $(seq -f %%g.o %d)",
             UNITS, unit_builds[_i].change, unit_builds[_i].flags, UNITS);
    struct hc_binary *binary = capture_file("lib.so");
    struct range first = symbol_range("lib.so", "f1");
    for (int turn = 0; turn < 2 * UNITS; turn++) {
        int unit = turn % UNITS;
        struct hc_source_line line;
        g_autofree char *file = g_strdup_printf("/unit%d.c", unit + 1);
        ck_assert_uint_eq(hc_binary_lines(binary, first.start + unit * first.size, &line, 1), 1);
        if (turn % 7 == 0)
            ck_assert(hc_symbols_close_units(symbols, INT64_MAX));
        ck_assert_str_eq(line.file, file);
        ck_assert_int_eq(line.line, unit + 1);
    }
}

START_TEST(a_damaged_list_of_units_costs_no_lines)
{
    must_run(BUILD_SHAPES "-g && yes | head -c 999 > junk && "
                          "objcopy --update-section .debug_aranges=junk lib.so");
    assert_outer_is_in("shapes.c");
}

START_TEST(a_unit_is_not_indexed_again_and_again)
{
    must_run(BUILD_SHAPES "-g");
    struct hc_binary *binary = capture_file("lib.so");
    uint64_t address = symbol_range("lib.so", "outer").start;
    int closings = 0;
    for (int turn = 0; turn < 2000; turn++) {
        struct hc_source_line line;
        ck_assert_uint_eq(hc_binary_lines(binary, address, &line, 1), 1);
        ck_assert(!hc_symbols_close_units(symbols, 0));
        closings += hc_symbols_close_units(symbols, INT64_MAX);
    }
    ck_assert_int_gt(closings, 0);
    ck_assert_int_lt(closings, 1000);
}

TEST_CASE("cache")
{
    use_symbols(tests);
    tcase_add_checked_fixture(tests, use_own_cache, NULL);
    tcase_add_test(tests, a_later_run_uses_the_same_copy);
    tcase_add_loop_test(tests, a_damaged_copy_is_made_again, 0, G_N_ELEMENTS(damages));
    tcase_add_loop_test(tests, a_compressed_section_is_copied_exactly, 0,
                        G_N_ELEMENTS(section_sizes));
    tcase_add_test(tests, other_dwarf_under_the_same_build_id_has_its_own_copy);
    tcase_add_test(tests, a_split_unit_is_found_beside_a_cached_file);
    tcase_add_test(tests, lines_need_no_cache);
    tcase_add_test(tests, a_damaged_list_of_units_costs_no_lines);
    tcase_add_test(tests, a_unit_is_not_indexed_again_and_again);
    tcase_add_loop_test(tests, the_oldest_copies_go_and_nothing_else, 0, 2);
    tcase_add_loop_test(tests, units_that_were_closed_give_the_same_lines, 0,
                        G_N_ELEMENTS(unit_builds));
}
