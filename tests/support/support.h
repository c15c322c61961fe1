/*
 * support.h - what every test program shares.
 *
 * Each test runs in a process of its own, in a fresh scratch folder that is removed afterwards.
 * Commands find the program as $HOTCHARGE, the library as $LIBHOTCHARGE, and the two trees as
 * $SOURCE_DIR and $BUILD_DIR. CK_RUN_CASE=name runs one file's tests.
 */
#pragma once

#include <check.h>
#include <glib.h>
#include <jansson.h>

/* Opens a function that adds a file's tests to `tests`; main() finds it by itself. */
#define TEST_CASE(name)                                                                            \
    static void add_tests(TCase *tests);                                                           \
    __attribute__((constructor)) static void register_tests(void)                                  \
    {                                                                                              \
        test_register(name, add_tests);                                                            \
    }                                                                                              \
    static void add_tests(TCase *tests)

void test_register(const char *name, void (*add_tests)(TCase *tests));

/*
 * $SKIPPED_TESTS may name a file of tests to leave out. Each line has a test's name, or NAME:ROUND
 * for one round of a loop, then spaces and the reason, which is printed.
 */
#define _tcase_add_test test_add_unless_skipped
void test_add_unless_skipped(TCase *tests, const TTest *test, int signal, int status, int start,
                             int end);

/*
 * Ends a test that this machine cannot run, and prints what the machine lacks. If $EXPECTED_SKIPS
 * names a file, in the form above but with no rounds, a test that is not in it fails instead.
 */
_Noreturn void skip_test(const char *reason);
void skip_unless_root(void);
void skip_unless_perf_is_allowed(void);
void skip_unless_installed(const char *program);
void skip_unless_succeeds(const char *command);

/* The strings live until the test ends. A death by signal N is status 128 + N. */
struct outcome {
    int status;
    const char *out;
    const char *err;
};

/* Runs a shell command to its end. */
__attribute__((format(printf, 1, 2))) struct outcome shell(const char *format, ...);

/* The same for a command that must succeed and print JSON. */
__attribute__((format(printf, 1, 2))) json_t *shell_json(const char *format, ...);

/* A number that `object` must have. */
double number_at(const json_t *object, const char *key);

/* The sum of `key` over the rows named `function` in a JSON report; 0 if there is none. */
double function_value(const json_t *report, const char *function, const char *key);

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "no \"%s\" in: %.2000s", part, text)
#define assert_lacks(text, part)                                                                   \
    ck_assert_msg(!strstr(text, part), "\"%s\" in: %.2000s", part, text)
