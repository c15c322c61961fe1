/* functions.c - which function an address belongs to, and its name. */
#include "collector/symbols/binaries.h"

START_TEST(a_function_has_its_public_name_and_extent)
{
    must_run(BUILD_SHAPES "%s", _i ? "-Wl,-Ttext-segment=0x400000" : "");
    struct range range = symbol_range("lib.so", "outer");
    struct hc_binary *binary = capture_file("lib.so");
    const struct hc_native_function *function = function_in(binary, range);
    ck_assert_str_eq(function->name, "outer");
    ck_assert_uint_eq(function->start, range.start);
    ck_assert_uint_eq(function->end, range.start + range.size);
    ck_assert_ptr_eq(hc_binary_function(binary, range.start + 1, 0, 0), function);
}

START_TEST(stripped_code_borrows_no_name)
{
    must_run(BUILD_SHAPES "&& cp lib.so full && strip lib.so");
    struct hc_binary *binary = capture_file("lib.so");
    struct range range = symbol_range("full", "private_work");
    const struct hc_native_function *block = hc_binary_function(binary, range.start, 0, 0);
    g_autofree char *name = g_strdup_printf("lib.so+0x%" G_GINT64_MODIFIER "x", block->start);
    ck_assert_str_eq(block->name, name);
    ck_assert(block->start <= range.start && range.start < block->end);
    ck_assert_ptr_eq(hc_binary_function(binary, block->end - 1, 0, 0), block);
    ck_assert_str_ne(hc_binary_function(binary, range.start + 1024, 0, 0)->name, name);
    assert_unnamed(binary, range, "lib.so");
    ck_assert_str_eq(function_in(binary, symbol_range("full", "outer"))->name, "outer");
}

START_TEST(a_label_without_a_size_names_the_code_after_it)
{
    must_run(BUILD_SHAPES);
    uint64_t start = symbol_range("lib.so", "bare_label").start;
    struct hc_binary *binary = capture_file("lib.so");
    ck_assert_str_eq(hc_binary_function(binary, start + 2, 0, 0)->name, "bare_label");
    assert_unnamed(binary, (struct range){start + 1, 2}, "lib.so");
}

START_TEST(a_cold_part_joins_the_static_function_of_its_own_file)
{
    must_run("gcc -c -o other.o" SHAPES "-freorder-blocks-and-partition && "
             "objcopy -L sink -L outer -L __outer -L entry other.o && " BUILD_SHAPES
             "-freorder-blocks-and-partition other.o");
    const char *starts = shell("nm -p lib.so | awk '$3 ~ /^private_work/ { print $1 }'").out;
    g_auto(GStrv) lines = g_strsplit(starts, "\n", -1);
    ck_assert_uint_eq(g_strv_length(lines), 5); /* each file's two parts, and an empty end */

    struct hc_binary *binary = capture_file("lib.so");
    const struct hc_native_function *parts[4];
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        parts[i] = function_in(binary, (struct range){g_ascii_strtoull(lines[i], NULL, 16), 1});
        ck_assert_str_eq(parts[i]->name, "private_work");
    }
    ck_assert_ptr_eq(parts[0], parts[1]);
    ck_assert_ptr_eq(parts[2], parts[3]);
    ck_assert_ptr_ne(parts[0], parts[2]);
}

START_TEST(overloads_share_a_name_but_stay_apart)
{
    must_run("g++ -O2 -shared -fPIC -o lib.so " PROGRAMS "overloads.cc");
    struct hc_binary *binary = capture_file("lib.so");
    const struct hc_native_function *whole = function_in(binary, symbol_range("lib.so", ".*Ei"));
    const struct hc_native_function *real = function_in(binary, symbol_range("lib.so", ".*Ed"));
    ck_assert_str_eq(whole->name, "geometry::scale");
    ck_assert_str_eq(real->name, "geometry::scale");
    ck_assert_uint_ne(whole->start, real->start);
}

START_TEST(a_data_symbol_shows_the_language_of_a_function)
{
    must_run("echo 'int Main_go_closure; void Main_go_info(void) {} void Gpu_get_info(void) {}' | "
             "gcc -shared -fPIC -o lib.so -x c -");
    struct hc_binary *binary = capture_file("lib.so");
    ck_assert_str_eq(function_in(binary, symbol_range("lib.so", "Main_go_info"))->name, "Main.go");
    ck_assert_str_eq(function_in(binary, symbol_range("lib.so", "Gpu_get_info"))->name,
                     "Gpu_get_info");
}

START_TEST(stubs_are_named_for_their_table)
{
    must_run(BUILD_SHAPES);
    const char *start = shell("objdump -h lib.so | awk '$2 == \".plt\" { print $4 }'").out;
    struct range range = {g_ascii_strtoull(start, NULL, 16), 32};
    ck_assert_str_eq(function_in(capture_file("lib.so"), range)->name, "lib.so@plt");
}

START_TEST(minidebuginfo_names_static_functions)
{
    must_run(BUILD_SHAPES "&& cp lib.so full && objcopy --only-keep-debug full mini && xz mini && "
                          "strip lib.so && objcopy --add-section .gnu_debugdata=mini.xz lib.so");
    struct range range = symbol_range("full", "private_work");
    ck_assert_str_eq(function_in(capture_file("lib.so"), range)->name, "private_work");
}

START_TEST(a_debug_file_from_another_build_is_ignored)
{
    must_run(BUILD_SHAPES "%s && cp lib.so full && cp lib.so lib.debug && strip lib.so && "
                          "objcopy --add-gnu-debuglink=lib.debug lib.so && "
                          "gcc -shared -Dsink=other -o lib.debug" SHAPES,
             _i ? "-Wl,--build-id=none" : "");
    assert_unnamed(capture_file("lib.so"), symbol_range("full", "private_work"), "lib.so");
}

TEST_CASE("functions")
{
    use_symbols(tests);
    tcase_add_loop_test(tests, a_function_has_its_public_name_and_extent, 0, 2);
    tcase_add_test(tests, stripped_code_borrows_no_name);
    tcase_add_test(tests, a_label_without_a_size_names_the_code_after_it);
    tcase_add_test(tests, a_cold_part_joins_the_static_function_of_its_own_file);
    tcase_add_test(tests, overloads_share_a_name_but_stay_apart);
    tcase_add_test(tests, a_data_symbol_shows_the_language_of_a_function);
    tcase_add_test(tests, stubs_are_named_for_their_table);
    tcase_add_test(tests, minidebuginfo_names_static_functions);
    tcase_add_loop_test(tests, a_debug_file_from_another_build_is_ignored, 0, 2);
}
