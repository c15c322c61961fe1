/* target.h - what the tests that profile real processes share. */
#pragma once

#include "support/support.h"

#define RUN "\"$HOTCHARGE\" run "
#define PRELOAD "LD_PRELOAD=\"$LIBHOTCHARGE\" "

/* A shell command that waits, for at most 20 s, until `condition` succeeds. */
#define AWAIT(condition) "for _ in $(seq 2000); do " condition " && break; sleep 0.01; done; "

static inline void build_target(const char *name, const char *flags)
{
    struct outcome build =
        shell("cc -O1 -g %s -o %s \"$SOURCE_DIR/tests/collector/target.c\"", flags, name);

    ck_assert_msg(build.status == 0, "%s", build.err);
}

static inline json_t *report_on(const char *log)
{
    return shell_json("\"$HOTCHARGE\" report --json %s", log);
}

static inline int occurrences(const char *text, const char *part)
{
    int count = 0;

    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}
