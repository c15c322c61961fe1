/* native_names.c - what hotcharge_code_name() calls sampled machine code. */
#include "target/api/targets.h"

static void build_with_plugin(const char *plugin_flags)
{
    g_autofree char *flags = g_strconcat("-shared -fPIC -Wl,--build-id ", plugin_flags, NULL);

    build_target("hottest", "hottest.c", LINKED);
    build_target("plugin.so", "plugin.cc", flags);
}

START_TEST(a_static_function_has_its_name)
{
    build_target("hottest", "hottest.c", _i ? "-no-pie " LINKED : "-fPIE -pie " LINKED);
    ck_assert_str_eq(run_target("./hottest own").out, "own_work\nok\n");
}

START_TEST(stripped_code_is_named_by_module_and_start)
{
    build_target("hottest", "hottest.c", LINKED);

    const char *expected =
        run_target("nm hottest | sed -n 's/^0*\\(.*\\) t own_work$/hottest+0x\\1/p'; echo ok").out;
    ck_assert_str_eq(run_target("strip hottest && ./hottest own").out, expected);
}

START_TEST(a_stripped_library_gives_its_exported_names_demangled)
{
    build_with_plugin("-s");
    ck_assert_str_eq(run_target("./hottest plugin").out, "engine::Piston::stroke\nok\n");
}

START_TEST(a_replaced_library_lends_no_names)
{
    build_with_plugin("");
    build_target("other.so", "plugin.cc", "-shared -fPIC -Wl,--build-id -Dstroke=strike");

    const char *name = run_target("./hottest replaced").out;
    assert_contains(name, "plugin.so+0x");
}

START_TEST(unloaded_code_has_no_name)
{
    build_with_plugin("");
    ck_assert_str_eq(run_target("./hottest unloaded").out, "ok\n");
}

TEST_CASE("native_names")
{
    tcase_add_loop_test(tests, a_static_function_has_its_name, 0, 2);
    tcase_add_test(tests, stripped_code_is_named_by_module_and_start);
    tcase_add_test(tests, a_stripped_library_gives_its_exported_names_demangled);
    tcase_add_test(tests, a_replaced_library_lends_no_names);
    tcase_add_test(tests, unloaded_code_has_no_name);
}
