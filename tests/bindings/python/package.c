/* package.c - the Python package, as the build tree lays it out. scripts/test-pip installs it. */
#include "support/support.h"

/* The library may have been built with AddressSanitizer, but Python never is. */
#define ENVIRONMENT                                                                                \
    "export ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0 PYTHONDONTWRITEBYTECODE=1 "       \
    "PYTHONPATH=\"$BUILD_DIR/python\"; "
#define PYTHON "/usr/bin/python3"
#define SCRIPT(name) " \"$SOURCE_DIR/tests/bindings/python/scripts/" name ".py\""

static void assert_succeeded(struct outcome run)
{
    ck_assert_msg(run.status == 0, "status %d: %.3000s", run.status, run.err);
}

static const char *const scripts[] = {"blocks", "ledger", "switching"};

START_TEST(a_script_finds_what_it_expects)
{
    skip_unless_installed(PYTHON);
    assert_succeeded(shell(ENVIRONMENT PYTHON SCRIPT("%s"), scripts[_i]));
}

START_TEST(numba_compiles_what_it_can)
{
    skip_unless_succeeds(PYTHON " -c 'import llvmlite'");
    assert_succeeded(shell(ENVIRONMENT PYTHON SCRIPT("with_numba")));
}

START_TEST(a_block_takes_nothing_from_the_log_of_a_run)
{
    skip_unless_installed(PYTHON);
    assert_succeeded(shell(ENVIRONMENT "\"$HOTCHARGE\" run --jitlog log -- " PYTHON SCRIPT(
        "blocks") " Blocks.test_each_block_has_its_own_work"));

    json_t *report = shell_json("\"$HOTCHARGE\" report --json log");
    ck_assert_double_gt(function_value(report, "first", "total"), 0.1);
    ck_assert_double_gt(function_value(report, "second", "total"), 0.1);
    ck_assert_double_gt(function_value(report, "between", "total"), 0.05);
}

START_TEST(the_top_of_a_run_has_nothing_from_before_the_package)
{
    skip_unless_installed(PYTHON);
    assert_succeeded(shell(ENVIRONMENT "\"$HOTCHARGE\" run -- " PYTHON " -c 'import hotcharge\n"
                                       "for _ in range(3000000): pass\n"
                                       "assert all(hot.file for hot in hotcharge.top())'"));
}

TEST_CASE("package")
{
    tcase_add_loop_test(tests, a_script_finds_what_it_expects, 0, G_N_ELEMENTS(scripts));
    tcase_add_test(tests, numba_compiles_what_it_can);
    tcase_add_test(tests, a_block_takes_nothing_from_the_log_of_a_run);
    tcase_add_test(tests, the_top_of_a_run_has_nothing_from_before_the_package);
}
