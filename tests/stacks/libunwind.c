/* libunwind.c - the private copy loads however it was linked, and one of no use is named. */
#include "stacks/unwind/failure.h"
#include "stacks/unwind/private_copy.h"
#include "support/unharmed.h"

#define BUILD_LIBRARY "cc -O2 -shared -fPIC -D_GNU_SOURCE -I\"$SOURCE_DIR\"/src -o library.so "
#define TARGETS "\"$SOURCE_DIR\"/tests/stacks/targets/"
#define REDIRECT "\"$BUILD_DIR\"/tests/stacks/redirect.so"
#define FRAMES "\"$BUILD_DIR\"/tests/stacks/frames large"

static const struct {
    const char *linker;
    const char *flags;
} layouts[] = {
    {"ld", ""},
    {"ld", "-Wl,-z,pack-relative-relocs"},
    {"ld", "-fno-plt -Wl,-z,now,-z,max-page-size=0x10000,--hash-style=both"},
    {"ld.gold", "-fuse-ld=gold"},
    {"ld.lld", "-fuse-ld=lld -Wl,--pack-dyn-relocs=relr"},
};

static int seven(void)
{
    return 7;
}

static void *import(const char *name)
{
    return g_str_equal(name, "rand") ? seven : NULL;
}

START_TEST(a_copy_works_however_it_was_linked)
{
    skip_unless_installed(layouts[_i].linker);
    struct outcome built = shell(BUILD_LIBRARY TARGETS "pointers.c %s", layouts[_i].flags);
    struct hc_private_copy copy = {0};

    ck_assert_msg(built.status == 0, "%s", built.err);
    ck_assert_int_eq(hc_private_copy_map(&copy, "library.so"), 0);
    ck_assert(hc_private_copy_link(&copy, import));

    long (*sum)(void) = hc_private_copy_find(&copy, "sum");
    ck_assert_ptr_nonnull(sum);
    ck_assert_int_eq(sum(), 307);
    ck_assert_ptr_null(hc_private_copy_find(&copy, "rand"));
    for (char name[] = "a"; *name <= 'z'; ++*name) /* enough to meet every bucket */
        ck_assert_ptr_null(hc_private_copy_find(&copy, name));
}
END_TEST

static const struct {
    const char *making;
    int error;
} useless[] = {
    {"true", ENOENT},
    {"echo text > library.so", ENOEXEC},
    {BUILD_LIBRARY TARGETS "pointers.c", ELIBBAD},
    {BUILD_LIBRARY TARGETS "odd_libunwind.c", HC_UNKNOWN_LIBUNWIND_LAYOUT},
    {BUILD_LIBRARY TARGETS "odd_libunwind.c -DNEEDS_MORE", ELIBBAD},
    {BUILD_LIBRARY TARGETS "odd_libunwind.c -Wl,--hash-style=sysv", ELIBBAD},
};

static void assert_named_once(const char *messages, int error)
{
    g_auto(GStrv) parts = g_strsplit(messages, "nothing native", 0);
    g_autoptr(GRegex) spaces = g_regex_new("\\s+", 0, 0, NULL);
    g_autofree char *unwrapped = g_regex_replace_literal(spaces, messages, -1, 0, " ", 0, NULL);

    ck_assert_msg(g_strv_length(parts) == 2, "%s", messages);
    assert_contains(unwrapped, hc_libunwind_failure_text(error));
    assert_lacks(unwrapped, "wrong unwind data");
}

START_TEST(a_useless_libunwind_is_named_once)
{
    struct outcome made = shell("%s", useless[_i].making);
    ck_assert_msg(made.status == 0, "%s", made.err);

    struct outcome run = shell("STAND_IN=library.so LD_PRELOAD=" REDIRECT
                               " \"$HOTCHARGE\" run -- sh -c '" FRAMES "; true'");
    ck_assert_int_eq(run.status, 0);
    assert_named_once(run.err, useless[_i].error);
}
END_TEST

START_TEST(a_process_with_no_collector_names_it_itself)
{
    struct outcome run = shell("STAND_IN=missing.so HOTCHARGE_TOP=0 LD_PRELOAD=" REDIRECT
                               ":\"$LIBHOTCHARGE\" /bin/true");

    ck_assert_int_eq(run.status, 0);
    assert_named_once(run.err, ENOENT);
}
END_TEST

TEST_CASE("libunwind")
{
    tcase_add_loop_test(tests, a_copy_works_however_it_was_linked, 0, G_N_ELEMENTS(layouts));
    tcase_add_loop_test(tests, a_useless_libunwind_is_named_once, 0, G_N_ELEMENTS(useless));
    tcase_add_test(tests, a_process_with_no_collector_names_it_itself);
}
