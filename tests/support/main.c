/* main.c - runs the test cases that the program's files registered. */
#include "support/skips.h"
#include "support/support.h"

#include <stdlib.h>
#include <unistd.h>

enum { SECONDS_ALLOWED_A_TEST = 60 };

static Suite *suite;
static char *scratch_root;

static void enter_scratch_folder(void)
{
    g_autofree char *folder = g_build_filename(scratch_root, "XXXXXX", NULL);

    ck_assert(g_mkdtemp_full(folder, 0755) && chdir(folder) == 0);
}

void test_register(const char *name, void (*add_tests)(TCase *tests))
{
    TCase *tests = tcase_create(name);

    if (!suite)
        suite = suite_create("hotcharge");
    tcase_set_timeout(tests, SECONDS_ALLOWED_A_TEST);
    tcase_add_checked_fixture(tests, enter_scratch_folder, NULL);
    add_tests(tests);
    suite_add_tcase(suite, tests);
}

int main(void)
{
    scratch_root = g_build_filename(g_get_tmp_dir(), "hotcharge-test-XXXXXX", NULL);
    if (!g_mkdtemp_full(scratch_root, 0755))
        g_error("cannot make %s", scratch_root);
    g_autofree char *caches = g_build_filename(scratch_root, "caches", NULL);
    setenv("XDG_CACHE_HOME", caches, 1);
    setenv("HC_ASSERTIONS_ARE_FATAL", "1", 1);
    setenv("SOURCE_DIR", SOURCE_DIR, 1);
    setenv("BUILD_DIR", BUILD_DIR, 1);
    setenv("HOTCHARGE", BUILD_DIR "/hotcharge", 1);
    setenv("LIBHOTCHARGE", BUILD_DIR "/.libs/libhotcharge.so", 1);

    SRunner *runner = srunner_create(suite);
    skips_start_counting();
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    struct skip_counts skips = skips_counted();
    g_print("%d passed, %d failed, %d skipped\n", srunner_ntests_run(runner) - failed - skips.begun,
            failed, skips.begun + skips.left_out);
    srunner_free(runner);

    char *remove_scratch[] = {"/bin/rm", "-rf", scratch_root, NULL};
    g_spawn_sync(NULL, remove_scratch, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
