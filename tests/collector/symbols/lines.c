/* lines.c - source lines and inlined functions, however the DWARF was written and stored. */
#include "collector/symbols/binaries.h"
#include "collector/symbols/elf_file.h"
#include "collector/symbols/unit_lines.h"

#include <dlfcn.h>

enum { MOST_LINES = 8 };

/* Checks that `line` is the one of the program that carries the comment. */
static void assert_line(struct hc_source_line line, const char *function, const char *comment)
{
    ck_assert_pstr_eq(line.function, function);
    ck_assert(line.file && g_path_is_absolute(line.file));
    const char *text = shell("sed -n %dp '%s'", line.line, line.file).out;
    assert_contains(text, comment);
}

/* The longest chain of lines at any address of the range. */
static size_t deepest_lines(struct hc_binary *binary, struct range range,
                            struct hc_source_line *lines, size_t capacity)
{
    size_t most = 0;
    uint64_t deepest = range.start;
    for (uint64_t address = range.start; address < range.start + range.size; address++) {
        struct hc_source_line found[MOST_LINES];
        size_t count = hc_binary_lines(binary, address, found, MOST_LINES);
        if (count >= most) {
            most = count;
            deepest = address;
        }
    }
    return hc_binary_lines(binary, deepest, lines, capacity);
}

static void assert_shapes_are_known(struct hc_binary *binary)
{
    struct range outer = symbol_range("full", "outer");
    struct hc_source_line lines[MOST_LINES];
    ck_assert_uint_eq(deepest_lines(binary, outer, lines, MOST_LINES), 3);
    assert_line(lines[0], "inner", "in inner");
    assert_line(lines[1], "middle", "in middle");
    assert_line(lines[2], NULL, "in outer");

    ck_assert_uint_eq(deepest_lines(binary, outer, lines, 1), 1);
    assert_line(lines[0], NULL, "in outer");
    assert_line(hc_binary_declaration(binary, function_in(binary, outer)), NULL, "is defined");
    ck_assert_str_eq(function_in(binary, symbol_range("full", "private_work"))->name,
                     "private_work");
}

#define SPLIT_TO(file, compression)                                                                \
    "mkdir -p .debug && objcopy --only-keep-debug --compress-debug-sections=" compression          \
    " lib.so " file " && strip lib.so && objcopy --add-gnu-debuglink=" file " lib.so"
#define ZSTD "objcopy --compress-debug-sections=zstd "
#define SHARE_WITH_TWIN "cp lib.so twin.so && dwz -m shared.debug lib.so twin.so"

static const struct {
    const char *tool, *compile, *then;
} builds[] = {
    {"gcc", "gcc -gdwarf-4", "true"},
    {"gcc", "gcc -gdwarf-5", "true"},
    {"gcc", "gcc -g -gsplit-dwarf", "true"},
    {"gcc", "gcc -g -gsplit-dwarf -gz", "true"},
    {"gcc", "gcc -g -flto", "true"},
    {"gcc", "gcc -g", SPLIT_TO("lib.debug", "zlib")},
    {"gcc", "gcc -g -Wl,--build-id=none", SPLIT_TO(".debug/lib.so", "zlib")},
    {"gcc", "gcc -g", SPLIT_TO("lib.debug", "zlib-gnu")},
    {"gcc", "gcc -g", ZSTD "lib.so"},
    {"gcc", "gcc -g", SPLIT_TO("lib.debug", "zstd")},
    {"gcc", "gcc -g -gsplit-dwarf", ZSTD "lib.so && " ZSTD "shapes.dwo"},
    {"dwz", "gcc -g", SHARE_WITH_TWIN " && " ZSTD "lib.so && " ZSTD "shared.debug"},
    {"dwz", "gcc -g", SHARE_WITH_TWIN},
    {"dwz", "gcc -g",
     SHARE_WITH_TWIN " && " SPLIT_TO(".debug/lib.so", "zlib") " && mv shared.debug .debug"},
    {"clang", "clang -gdwarf-4", "true"},
    {"clang", "clang -gdwarf-5", "true"},
    {"clang", "clang -g -gsplit-dwarf", "true"},
};

START_TEST(inlined_functions_come_innermost_first)
{
    skip_unless_installed(builds[_i].tool);
    must_run("mkdir src && cp " PROGRAMS "shapes.c src && "
             "%s -O2 -fPIC -c src/shapes.c && %s -O2 -shared -o lib.so shapes.o && "
             "cp lib.so full && %s",
             builds[_i].compile, builds[_i].compile, builds[_i].then);
    assert_shapes_are_known(capture_file("lib.so"));
}

static const char *const line_layouts[] = {"", "-ffunction-sections"};

/* libdw's own table is the reference, at each address from before the code to past its end. */
START_TEST(every_address_has_the_line_that_libdw_gives)
{
    enum { MARGIN = 16 };
    must_run(BUILD_SHAPES "-g %s", line_layouts[_i]);
    struct hc_binary *binary = capture_file("lib.so");
    g_autoptr(Elf) elf = hc_elf_file_read(hc_binary_file(binary));
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    GElf_Shdr text;
    Dwarf_Die unit;
    ck_assert(hc_find_section(elf, ".text", &text));
    ck_assert(dwarf_addrdie(dwarf, symbol_range("lib.so", "outer").start, &unit));

    struct hc_unit_lines *table = hc_unit_lines_new(&unit);
    size_t with_lines = 0;
    for (uint64_t at = text.sh_addr - MARGIN; at < text.sh_addr + text.sh_size + MARGIN; at++) {
        Dwarf_Line *expected = dwarf_getsrc_die(&unit, at);
        const struct hc_line_row *row = hc_unit_lines_row(table, at);
        int line;
        ck_assert_int_eq(row != NULL, dwarf_lineno(expected, &line) == 0);
        if (!row)
            continue;
        ck_assert_int_eq(row->line, line);
        ck_assert_str_eq(hc_unit_lines_file(table, row->file), dwarf_linesrc(expected, NULL, NULL));
        with_lines++;
    }
    ck_assert_uint_gt(with_lines, 0);
    ck_assert_ptr_null(hc_unit_lines_file(table, UINT32_MAX));
    hc_unit_lines_free(table);
    dwarf_end(dwarf);
}

/* Neither dwp 2.40 nor llvm-dwp 14 or 19 can pack gcc's DWARF 5. */
static const struct {
    const char *compiler, *version, *packer, *then;
} packages[] = {
    {"gcc", "4", "dwp", "true"},
    {"gcc", "4", "dwp", ZSTD "lib.so.dwp && " SPLIT_TO("lib.debug", "zlib")},
    {"clang", "4", "llvm-dwp", "true"},
    {"clang", "5", "llvm-dwp", "true"},
};

/* The unit of shapes.c is second, so that none of its parts starts a section. */
static void build_package(int row)
{
    skip_unless_installed(packages[row].compiler);
    skip_unless_installed(packages[row].packer);
    must_run("cp " PROGRAMS "busy.c " PROGRAMS "shapes.c . && "
             "%s -gdwarf-%s -gsplit-dwarf -O2 -fPIC -c busy.c shapes.c && "
             "gcc -shared -o lib.so busy.o shapes.o && cp lib.so full && "
             "timeout 10 %s -o lib.so.dwp busy.dwo shapes.dwo && rm *.dwo && %s",
             packages[row].compiler, packages[row].version, packages[row].packer,
             packages[row].then);
}

START_TEST(each_unit_of_a_package_is_found)
{
    build_package(_i);
    struct hc_binary *binary = capture_file("lib.so");
    struct range first = symbol_range("full", "main");
    assert_line(hc_binary_declaration(binary, function_in(binary, first)), NULL, "int main");
    assert_shapes_are_known(binary);
}

#define REPLACE_INDEX " > index && objcopy --update-section .debug_cu_index=index lib.so.dwp"
static const char *const spoilers[] = {
    "truncate -s 500 lib.so.dwp",
    "gcc -gdwarf-4 -gsplit-dwarf -O2 -Dinner=wrong -c shapes.c && dwp -o lib.so.dwp shapes.dwo && "
    "rm *.dwo",
    "printf '\\2\\0\\0\\0\\4\\0\\0\\0\\377\\377\\377\\377\\377\\377\\377\\377'" REPLACE_INDEX,
};

START_TEST(a_bad_package_costs_only_the_inlined_functions)
{
    build_package(0);
    must_run("%s", spoilers[_i]);
    struct hc_source_line lines[MOST_LINES];
    struct range outer = symbol_range("full", "outer");
    ck_assert_uint_eq(deepest_lines(capture_file("lib.so"), outer, lines, MOST_LINES), 1);
    assert_contains(lines[0].file, "shapes.c");
}

START_TEST(a_shared_debug_file_from_another_build_gives_no_wrong_name)
{
    skip_unless_installed("dwz");
    must_run(BUILD_SHAPES "-g -Dinner=wrong && " SHARE_WITH_TWIN " && mv shared.debug stale");
    must_run(BUILD_SHAPES "-g && " SHARE_WITH_TWIN
                          " -M \"$PWD/shared.debug\" && mv stale shared.debug");
    struct hc_source_line lines[MOST_LINES];
    struct range outer = symbol_range("lib.so", "outer");
    ck_assert_uint_eq(deepest_lines(capture_file("lib.so"), outer, lines, MOST_LINES), 3);
    assert_line(lines[0], "?", "in inner");
}

START_TEST(a_lost_binary_is_found_by_build_id_when_the_user_names_a_store)
{
    if (!dlopen("libdebuginfod.so.1", RTLD_LAZY))
        skip_test("libdebuginfod is not installed");
    must_run(BUILD_SHAPES "-g -Wl,--build-id=0x0123456789abcdef && mv lib.so full && "
                          "mkdir -p buildid/0123456789abcdef && "
                          "cp full buildid/0123456789abcdef/debuginfo");
    g_autofree char *here = g_get_current_dir();
    g_autofree char *store = g_strconcat("file://", here, NULL);
    g_setenv("DEBUGINFOD_URLS", store, TRUE);
    g_setenv("DEBUGINFOD_CACHE_PATH", "cache", TRUE);
    struct hc_loaded_module module = announcement("full");
    module.path = "/no/such/lib.so";
    assert_shapes_are_known(hc_symbols_capture(symbols, &module));
}

START_TEST(without_dwarf_there_are_no_lines)
{
    must_run(BUILD_SHAPES);
    struct hc_binary *binary = capture_file("lib.so");
    struct range outer = symbol_range("lib.so", "outer");
    struct hc_source_line line;
    ck_assert_uint_eq(hc_binary_lines(binary, outer.start, &line, 1), 0);
    ck_assert_ptr_null(hc_binary_declaration(binary, function_in(binary, outer)).file);
}

START_TEST(an_inlined_method_has_its_class)
{
    must_run("g++ -g -O2 -shared -fPIC -o lib.so " PROGRAMS "overloads.cc");
    struct hc_source_line lines[MOST_LINES];
    struct range range = symbol_range("lib.so", ".*Ei");
    ck_assert_uint_eq(deepest_lines(capture_file("lib.so"), range, lines, MOST_LINES), 2);
    assert_line(lines[0], "geometry::Shape::touch", "in touch");
}

static const char *const private_builds[] = {"", "-flto", "-gsplit-dwarf"};

START_TEST(code_private_to_a_file_has_its_scopes)
{
    must_run("g++ -g -O2 -shared -fPIC %s -o lib.so " PROGRAMS "private.cc", private_builds[_i]);
    struct hc_binary *binary = capture_file("lib.so");
    struct range range = symbol_range("lib.so", ".*3runEv");
    g_autoptr(GString) names = g_string_new("\n");
    for (uint64_t address = range.start; address < range.start + range.size; address++) {
        struct hc_source_line lines[MOST_LINES];
        size_t count = hc_binary_lines(binary, address, lines, MOST_LINES);
        for (size_t i = 0; i + 1 < count; i++)
            if (!strstr(names->str, lines[i].function))
                g_string_append_printf(names, "%s\n", lines[i].function);
    }
    assert_contains(names->str, "\napp::run::{lambda:32:19}::operator()\n");
    assert_contains(names->str, "\napp::run::{lambda:33:20}::operator()::{lambda:34:24}::oper");
    assert_contains(names->str, "\napp::apply<");
    assert_contains(names->str, "\napp::(anonymous namespace)::Mixer::stir\n");
    assert_contains(names->str, "\nplain\n");
}

START_TEST(rust_inlines_within_modules)
{
    skip_unless_installed("rustc");
    must_run("rustc -g -O --crate-type cdylib -o lib.so " PROGRAMS "nested.rs");
    struct hc_binary *binary = capture_file("lib.so");
    struct range range = symbol_range("lib.so", ".*deep6branch.*");
    struct hc_source_line lines[MOST_LINES];
    ck_assert_str_eq(function_in(binary, range)->name, "nested::deep::branch");
    ck_assert_uint_eq(deepest_lines(binary, range, lines, MOST_LINES), 2);
    assert_line(lines[0], "nested::deep::leaf", "in leaf");
    assert_line(lines[1], NULL, "in branch");
}

START_TEST(a_hurry_costs_only_the_lines_in_separate_files)
{
    must_run(BUILD_SHAPES "-g && cp lib.so full && gcc -g -shared -O1 -fPIC -o own.so " PROGRAMS
                          "shapes.c && " SPLIT_TO("lib.debug", "zlib"));
    hc_symbols_hurry(symbols);

    struct hc_binary *split = capture_file("lib.so");
    const struct hc_native_function *function = function_in(split, symbol_range("full", "outer"));
    ck_assert_str_eq(function->name, "outer");
    ck_assert_ptr_null(hc_binary_declaration(split, function).file);

    struct hc_binary *whole = capture_file("own.so");
    function = function_in(whole, symbol_range("own.so", "outer"));
    assert_contains(hc_binary_declaration(whole, function).file, "shapes.c");
}

TEST_CASE("lines")
{
    use_symbols(tests);
    tcase_add_loop_test(tests, inlined_functions_come_innermost_first, 0, G_N_ELEMENTS(builds));
    tcase_add_loop_test(tests, every_address_has_the_line_that_libdw_gives, 0,
                        G_N_ELEMENTS(line_layouts));
    tcase_add_loop_test(tests, each_unit_of_a_package_is_found, 0, G_N_ELEMENTS(packages));
    tcase_add_loop_test(tests, a_bad_package_costs_only_the_inlined_functions, 0,
                        G_N_ELEMENTS(spoilers));
    tcase_add_test(tests, a_shared_debug_file_from_another_build_gives_no_wrong_name);
    tcase_add_test(tests, a_lost_binary_is_found_by_build_id_when_the_user_names_a_store);
    tcase_add_test(tests, without_dwarf_there_are_no_lines);
    tcase_add_test(tests, a_hurry_costs_only_the_lines_in_separate_files);
    tcase_add_test(tests, an_inlined_method_has_its_class);
    tcase_add_loop_test(tests, code_private_to_a_file_has_its_scopes, 0,
                        G_N_ELEMENTS(private_builds));
    tcase_add_test(tests, rust_inlines_within_modules);
}
