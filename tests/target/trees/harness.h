/* harness.h - runs the host's cases, and checks the one profile that each should give. */
#pragma once

#include "collector/target.h"
#include "support/unharmed.h"

#include <stdbool.h>
#include <unistd.h>

#define LOGGED "env HOTCHARGE_JITLOG=log " PRELOAD
#define FAST "HOTCHARGE_HZ=5000"

static const double WORK_SECONDS = 0.08;

static inline void link_host(void)
{
    ck_assert_int_eq(symlink(BUILD_DIR "/tests/target/trees/host", "host"), 0);
}

static inline void assert_work(const json_t *report, int times)
{
    double seconds = number_at(report, "cpu_seconds") * function_value(report, "work", "total");

    ck_assert_double_eq_tol(seconds, times * WORK_SECONDS, times * WORK_SECONDS / 2);
}

/* Both runs send stderr to a file, so that a descendant's messages are seen too. */
static inline json_t *assert_one_profile(const char *settings, const char *command, int works)
{
    g_autofree char *recorded = g_strconcat(command, " 2>messages", NULL);
    json_t *report = profile_unharmed(settings, recorded);

    assert_work(report, works);
    ck_assert(json_is_true(json_object_get(report, "complete")));
    ck_assert_str_eq(shell("echo *jitlog*").out, "unharmed.jitlog\n");
    const char *messages = shell(AWAIT("grep -q ' samples\\? at ' messages") "cat messages").out;
    ck_assert_msg(occurrences(messages, " s CPU ") == 1, "%.2000s", messages);
    assert_lacks(messages, "no profile");
    return report;
}

/* The library can only stand aside, and must say so once. */
static inline void assert_unharmed_and_told(const char *command, const char *message)
{
    struct outcome run = shell("%s", command);

    ck_assert_msg(run.status == 0, "status %d: %.500s %.500s", run.status, run.out, run.err);
    ck_assert_msg(occurrences(run.err, message) == 1, "%.2000s", run.err);
}
