/* assertions.c - a lock out of order ends a test, and can end no other host. */
#include "layout/folders.h"

static const char PROGRAM[] = "#include \"target/base/assertions.c\"\n"
                              "int main(void) {\n"
                              "    hc_note_lock(HC_LOCK_REGISTRY, true);\n"
                              "    HC_ASSERT(hc_holds(HC_LOCK_REGISTRY));\n"
                              "    HC_ASSERT(hc_may_wait_for(HC_LOCK_LEDGER));\n"
                              "    HC_ASSERT(hc_may_wait_for(HC_LOCK_DELIVERY));\n"
                              "}\n";

static struct outcome run_program(const char *flags, const char *launcher)
{
    ck_assert(g_file_set_contents("main.c", PROGRAM, -1, NULL));
    return shell("ulimit -c 0; cc -D_GNU_SOURCE -I\"$SOURCE_DIR/src\" %s main.c && %s ./a.out",
                 flags, launcher);
}

START_TEST(a_lock_out_of_order_is_fatal_in_a_test)
{
    struct outcome ran = run_program("-DHC_WITH_ASSERTIONS", "");

    ck_assert_int_eq(ran.status, 128 + SIGABRT);
    assert_contains(ran.err, "main: failed: hc_may_wait_for(HC_LOCK_DELIVERY)");
}

START_TEST(a_test_build_spares_other_hosts)
{
    struct outcome ran = run_program("-DHC_WITH_ASSERTIONS", "env -u HC_ASSERTIONS_ARE_FATAL");

    ck_assert_int_eq(ran.status, 0);
    ck_assert_str_eq(ran.err, "");
}

START_TEST(a_plain_build_asserts_nothing)
{
    ck_assert_int_eq(run_program("", "").status, 0);
}

TEST_CASE("assertions")
{
    tcase_add_test(tests, a_lock_out_of_order_is_fatal_in_a_test);
    tcase_add_test(tests, a_test_build_spares_other_hosts);
    tcase_add_test(tests, a_plain_build_asserts_nothing);
}
