#include "support/skips.h"

#include "support/support.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NO_ROUND = -1 };

static int left_out;
static int *begun; /* shared with each test's process */

void skips_start_counting(void)
{
    begun = mmap(NULL, sizeof *begun, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (begun == MAP_FAILED)
        g_error("out of memory");
}

struct skip_counts skips_counted(void)
{
    return (struct skip_counts){left_out, *begun};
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

        if (reason) {
            g_print("skipped %s:%d: %s\n", test->name, round, reason);
            left_out++;
        } else {
            _tcase_add_test(tests, test, signal, status, round, round + 1);
        }
    }
}

void skip_test(const char *reason)
{
    g_autofree char *expectation = listed_reason("EXPECTED_SKIPS", tcase_name(), NO_ROUND);

    ck_assert_msg(expectation || !getenv("EXPECTED_SKIPS"), "a skip that is not expected: %s",
                  reason);
    g_print("skipped %s: %s\n", tcase_name(), reason);
    ++*begun;
    _exit(EXIT_SUCCESS);
}

void skip_unless_root(void)
{
    if (geteuid() != 0)
        skip_test("it needs root");
}

void skip_unless_perf_is_allowed(void)
{
    struct perf_event_attr clock = {.size = sizeof clock,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .exclude_kernel = true};

    if (syscall(SYS_perf_event_open, &clock, 0, -1, -1, PERF_FLAG_FD_CLOEXEC) < 0)
        skip_test("perf events are denied");
}

void skip_unless_installed(const char *program)
{
    g_autofree char *path = g_find_program_in_path(program);
    g_autofree char *reason = g_strdup_printf("%s is not installed", program);

    if (!path)
        skip_test(reason);
}

void skip_unless_succeeds(const char *command)
{
    g_autofree char *reason = g_strdup_printf("this fails here: %s", command);

    if (shell("%s", command).status != 0)
        skip_test(reason);
}
