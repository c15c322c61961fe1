/* capture.c - names survive whatever becomes of the file, and a wrong file gives none. */
#include "collector/symbols/binaries.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#define PAD " && truncate -s 1M lib.so"
#define BUILD_ANOTHER "gcc -shared -Dsink=other -fPIC -o another " PROGRAMS "shapes.c"

static const char *const build_id_flags[] = {"", "-Wl,--build-id=none"};

/* Loads lib.so into this process. */
static struct hc_loaded_module load(void)
{
    struct hc_loaded_module module = announcement("lib.so");
    void *library = dlopen(module.path, RTLD_NOW);
    ck_assert_ptr_nonnull(library);
    module.pid = getpid();
    module.address = (uintptr_t)dlsym(library, "outer");
    return module;
}

static const struct {
    const char *before, *after;
} fates[] = {
    {"", "rm lib.so"},  {"", "cp another lib.so"},  {"", ": > lib.so"},
    {PAD, "rm lib.so"}, {PAD, "mv another lib.so"}, {PAD, "touch lib.so"},
};

START_TEST(names_and_lines_outlive_the_file)
{
    must_run(BUILD_ANOTHER " && " BUILD_SHAPES "-g %s", fates[_i].before);
    struct range outer = symbol_range("lib.so", "outer");
    struct hc_binary *binary = capture_file("lib.so");
    must_run("%s", fates[_i].after);
    ck_assert_str_eq(function_in(binary, outer)->name, "outer");
    ck_assert_int_gt(hc_binary_declaration(binary, function_in(binary, outer)).line, 0);
}

START_TEST(a_large_file_overwritten_in_place_gives_no_wrong_name)
{
    must_run(BUILD_ANOTHER " && " BUILD_SHAPES "-g %s" PAD, build_id_flags[_i % 2]);
    struct range outer = symbol_range("lib.so", "outer");
    struct hc_binary *binary = capture_file("lib.so");
    must_run("%s > lib.so", _i / 2 ? ":" : "cat another");
    assert_unnamed(binary, outer, "lib.so");
    ck_assert_ptr_null(hc_binary_declaration(binary, function_in(binary, outer)).file);
}

START_TEST(what_was_read_survives_truncation)
{
    must_run(BUILD_SHAPES "-g" PAD);
    struct range outer = symbol_range("lib.so", "outer");
    struct hc_binary *binary = capture_file("lib.so");
    struct hc_source_line line;
    ck_assert_uint_eq(hc_binary_lines(binary, 0, &line, 1), 0);
    function_in(binary, symbol_range("lib.so", "entry"));
    must_run(": > lib.so");
    ck_assert_str_eq(function_in(binary, outer)->name, "outer");
    ck_assert_uint_eq(hc_binary_lines(binary, outer.start, &line, 1), 1);
}

static const char *const impostors[] = {
    "true",
    "mkfifo lib.so",
    "mkdir lib.so",
    "ln -s /dev/zero lib.so",
    "seq 99 > lib.so",
    "mv another lib.so",
};

START_TEST(only_the_announced_file_is_read)
{
    must_run(BUILD_ANOTHER " && " BUILD_SHAPES);
    struct range outer = symbol_range("lib.so", "outer");
    struct hc_loaded_module module = announcement("lib.so");
    must_run("mv lib.so moved.so && %s", impostors[_i]);
    assert_unnamed(hc_symbols_capture(symbols, &module), outer, "lib.so");
    ck_assert_str_eq(function_in(capture_file("moved.so"), outer)->name, "outer");
}

START_TEST(a_wrong_path_is_mended_from_the_process)
{
    must_run(BUILD_ANOTHER " && " BUILD_SHAPES "%s", build_id_flags[_i]);
    struct hc_loaded_module module = load();
    must_run("mv lib.so moved.so && mv another lib.so");
    struct hc_binary *binary = hc_symbols_capture(symbols, &module);
    ck_assert_str_eq(hc_binary_name(binary), "moved.so");
    ck_assert_str_eq(function_in(binary, symbol_range("moved.so", "private_work"))->name,
                     "private_work");
}

START_TEST(a_deleted_library_is_read_from_memory)
{
    enum { NOBODY = 65534 };
    must_run(BUILD_SHAPES "%s", build_id_flags[_i]);
    struct range outer = symbol_range("lib.so", "outer");
    struct range private_work = symbol_range("lib.so", "private_work");
    struct hc_loaded_module module = load();
    must_run("rm lib.so");
    if (getuid() == 0) /* root would get the whole file */
        ck_assert(setgid(NOBODY) == 0 && setuid(NOBODY) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0);

    struct hc_binary *binary = hc_symbols_capture(symbols, &module);
    ck_assert_str_eq(function_in(binary, outer)->name, "outer");
    assert_unnamed(binary, private_work, "lib.so");
}

START_TEST(the_vdso_has_names)
{
    void *vdso = dlopen("linux-vdso.so.1", RTLD_NOW | RTLD_NOLOAD);
    ck_assert_ptr_nonnull(vdso);
    uintptr_t address = (uintptr_t)dlsym(vdso, "__vdso_clock_gettime");
    if (!address)
        address = (uintptr_t)dlsym(vdso, "__kernel_clock_gettime");
    struct hc_binary *binary =
        hc_symbols_capture(symbols, &(struct hc_loaded_module){.path = "[vdso]"});
    const char *name = hc_binary_function(binary, address - getauxval(AT_SYSINFO_EHDR), 0, 0)->name;
    assert_contains(name, "clock_gettime");
}

START_TEST(a_file_is_captured_once)
{
    must_run(BUILD_SHAPES "%s && ln lib.so same.so", build_id_flags[_i]);
    ck_assert_ptr_eq(capture_file("lib.so"), capture_file("same.so"));
}

START_TEST(more_files_than_descriptors_are_all_named)
{
    enum { FILES = 100, DESCRIPTORS = 32 };
    must_run(BUILD_SHAPES "-Wl,--build-id=none" PAD " && for i in $(seq %d); do cp lib.so $i; done",
             FILES);
    struct range outer = symbol_range("lib.so", "outer");
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTORS, DESCRIPTORS}), 0);

    struct hc_binary *binaries[FILES];
    for (int i = 0; i < FILES; i++) {
        g_autofree char *path = g_strdup_printf("%d", i + 1);
        binaries[i] = hc_symbols_capture(symbols, &(struct hc_loaded_module){.path = path});
        ck_assert_int_eq(unlink(path), 0);
    }
    for (int i = 0; i < FILES; i++)
        ck_assert_str_eq(function_in(binaries[i], outer)->name, "outer");
}

TEST_CASE("capture")
{
    use_symbols(tests);
    tcase_add_loop_test(tests, names_and_lines_outlive_the_file, 0, G_N_ELEMENTS(fates));
    tcase_add_loop_test(tests, a_large_file_overwritten_in_place_gives_no_wrong_name, 0, 4);
    tcase_add_test(tests, what_was_read_survives_truncation);
    tcase_add_loop_test(tests, only_the_announced_file_is_read, 0, G_N_ELEMENTS(impostors));
    tcase_add_loop_test(tests, a_wrong_path_is_mended_from_the_process, 0, 2);
    tcase_add_loop_test(tests, a_deleted_library_is_read_from_memory, 0, 2);
    tcase_add_test(tests, the_vdso_has_names);
    tcase_add_loop_test(tests, a_file_is_captured_once, 0, 2);
    tcase_add_test(tests, more_files_than_descriptors_are_all_named);
}
