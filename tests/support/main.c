/* main.c - runs the test cases that the program's files registered. */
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

/* The reason that the file named by a variable gives for a test, or NULL if it gives none. */
static char *listed_reason(const char *variable, const char *name, int round)
{
    const char *path = getenv(variable);
    g_autofree char *list = NULL;

    if (!path)
        return NULL;
    if (!g_file_get_contents(path, &list, NULL, NULL))
        g_error("cannot read %s", path);

    g_autofree char *pattern = g_strdup_printf("^%s(?::%d)? +(.+)", name, round);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return g_regex_match(regex, list, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

#undef _tcase_add_test
void test_add_unless_skipped(TCase *tests, const TTest *test, int signal, int status, int start,
                             int end)
{
    for (int round = start; round < end; round++) {
        g_autofree char *reason = listed_reason("SKIPPED_TESTS", test->name, round);

        if (reason)
            g_print("skipped %s:%d: %s\n", test->name, round, reason);
        else
            _tcase_add_test(tests, test, signal, status, round, round + 1);
    }
}

void skip_test(const char *reason)
{
    char *expectation = listed_reason("EXPECTED_SKIPS", tcase_name(), 0);

    ck_assert_msg(expectation || !getenv("EXPECTED_SKIPS"), "a skip that is not expected: %s",
                  reason);
    g_print("skipped %s: %s\n", tcase_name(), reason);
    _exit(EXIT_SUCCESS);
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
    setenv("SOURCE_DIR", SOURCE_DIR, 1);
    setenv("BUILD_DIR", BUILD_DIR, 1);
    setenv("HOTCHARGE", BUILD_DIR "/hotcharge", 1);
    setenv("LIBHOTCHARGE", BUILD_DIR "/.libs/libhotcharge.so", 1);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);

    char *remove_scratch[] = {"/bin/rm", "-rf", scratch_root, NULL};
    g_spawn_sync(NULL, remove_scratch, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
