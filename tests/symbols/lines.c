/* lines.c - source lines and inlined functions, however the DWARF was written and stored. */
#include "symbols/binaries.h"

#include <dlfcn.h>
#include <stdbool.h>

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
#define SHARE_WITH_TWIN "cp lib.so twin.so && dwz -m shared.debug lib.so twin.so"

static const struct {
    const char *tool, *compile, *then;
} builds[] = {
    {"gcc", "gcc -gdwarf-4", "true"},
    {"gcc", "gcc -gdwarf-5", "true"},
    {"gcc", "gcc -g -gsplit-dwarf", "true"},
    {"gcc", "gcc -g -flto", "true"},
    {"gcc", "gcc -g", SPLIT_TO("lib.debug", "zlib")},
    {"gcc", "gcc -g -Wl,--build-id=none", SPLIT_TO(".debug/lib.so", "zlib")},
    {"gcc", "gcc -g", SPLIT_TO("lib.debug", "zlib-gnu")},
    {"dwz", "gcc -g", SHARE_WITH_TWIN},
    {"dwz", "gcc -g",
     SHARE_WITH_TWIN " && " SPLIT_TO(".debug/lib.so", "zlib") " && mv shared.debug .debug"},
    {"clang", "clang -gdwarf-4", "true"},
    {"clang", "clang -gdwarf-5", "true"},
    {"clang", "clang -g -gsplit-dwarf", "true"},
};

START_TEST(inlined_functions_come_innermost_first)
{
    must_run("mkdir src && cp " PROGRAMS "shapes.c src && "
             "%s -O2 -fPIC -c src/shapes.c && %s -O2 -shared -o lib.so shapes.o && "
             "cp lib.so full && %s",
             builds[_i].compile, builds[_i].compile, builds[_i].then);
    assert_shapes_are_known(capture_file("lib.so"));
}

START_TEST(a_shared_debug_file_from_another_build_gives_no_wrong_name)
{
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
    must_run("rustc -g -O --crate-type cdylib -o lib.so " PROGRAMS "nested.rs");
    struct hc_binary *binary = capture_file("lib.so");
    struct range range = symbol_range("lib.so", ".*deep6branch.*");
    struct hc_source_line lines[MOST_LINES];
    ck_assert_str_eq(function_in(binary, range)->name, "nested::deep::branch");
    ck_assert_uint_eq(deepest_lines(binary, range, lines, MOST_LINES), 2);
    assert_line(lines[0], "nested::deep::leaf", "in leaf");
    assert_line(lines[1], NULL, "in branch");
}

static bool is_installed(const char *program)
{
    g_autofree char *path = g_find_program_in_path(program);
    return path != NULL;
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

static bool has_debuginfod_client(void)
{
    return dlopen("libdebuginfod.so.1", RTLD_LAZY) != NULL;
}

TEST_CASE("lines")
{
    use_symbols(tests);
    for (int i = 0; i < (int)G_N_ELEMENTS(builds); i++)
        if (is_installed(builds[i].tool))
            tcase_add_loop_test(tests, inlined_functions_come_innermost_first, i, i + 1);
    if (is_installed("dwz"))
        tcase_add_test(tests, a_shared_debug_file_from_another_build_gives_no_wrong_name);
    if (has_debuginfod_client())
        tcase_add_test(tests, a_lost_binary_is_found_by_build_id_when_the_user_names_a_store);
    tcase_add_test(tests, without_dwarf_there_are_no_lines);
    tcase_add_test(tests, a_hurry_costs_only_the_lines_in_separate_files);
    tcase_add_test(tests, an_inlined_method_has_its_class);
    tcase_add_loop_test(tests, code_private_to_a_file_has_its_scopes, 0,
                        G_N_ELEMENTS(private_builds));
    if (is_installed("rustc"))
        tcase_add_test(tests, rust_inlines_within_modules);
}
