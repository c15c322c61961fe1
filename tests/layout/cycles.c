/* cycles.c - no file of src/ depends on itself through others, by includes or by symbols. */
#include "layout/folders.h"

/* Returns what tsort has to say of loops, which names their files. */
static const char *cycles(void)
{
    struct outcome listed = shell("\"$SOURCE_DIR/tests/layout/dependencies\" >uses");

    ck_assert_msg(listed.status == 0 && !*listed.err, "%.2000s", listed.err);
    return shell("tsort uses").err;
}

START_TEST(no_files_form_a_cycle)
{
    const char *found = cycles();

    ck_assert_msg(!*found, "%.2000s", found);
    /* No header leads there, so the build's objects were read. */
    ck_assert_int_eq(shell("grep -x 'base/pages target/common/next' uses").status, 0);
}

START_TEST(a_cycle_of_includes_is_found)
{
    shell(
        "cd src/base && echo '#include \"base/second.h\"' >first.c && "
        "echo '#include \"base/third.h\"' >second.h && echo '#include \"base/first.h\"' >third.c");
    const char *found = cycles();

    assert_contains(found, "base/first");
    assert_contains(found, "base/second");
    assert_contains(found, "base/third");
}

START_TEST(a_cycle_of_symbols_is_found)
{
    shell("cd src/base && echo 'extern int two; int one(void) { return two; }' >first.c && "
          "echo 'int two, one(void); int three(void) { return one(); }' >second.c && "
          "cc -c first.c second.c");
    const char *found = cycles();

    assert_contains(found, "base/first");
    assert_contains(found, "base/second");
}

START_TEST(the_librarys_calls_of_its_own_wrapper_are_found)
{
    shell("sed -i s/-Wl,--wrap=syscall// src/target/local.mk");
    const char *found = cycles();

    assert_contains(found, "target/wrap/confinement");
}

TEST_CASE("cycles")
{
    tcase_add_checked_fixture(tests, copy_sources, NULL);
    tcase_add_test(tests, no_files_form_a_cycle);
    tcase_add_test(tests, a_cycle_of_includes_is_found);
    tcase_add_test(tests, a_cycle_of_symbols_is_found);
    tcase_add_test(tests, the_librarys_calls_of_its_own_wrapper_are_found);
}
