/*
 * promises.h - what docs/promises.md says that every later release must go on doing.
 *
 * The files in v1/ and v1.1/ are from those releases, and are never edited. A release that adds
 * names gets a folder of its own.
 */
#pragma once

#include "support/support.h"

#define V1 "\"$SOURCE_DIR/tests/promises/v1\""
#define V1_1 "\"$SOURCE_DIR/tests/promises/v1.1\""

static const char *const releases[] = {V1, V1_1};

/* Puts the logs "demo" and "pypy", 1.1's series, and what they ran in the scratch folder. */
static inline void fetch_logs(void)
{
    struct outcome fetched =
        shell("gunzip <" V1 "/demo.jitlog.gz >demo && cp " V1 "/demo.c . && "
              "cp \"$SOURCE_DIR/tests/model/jitlog/pypy/loops.jitlog\" pypy && "
              "cp " V1_1 "/*.gz . && gunzip demo.x86-64.gz && "
              "mkdir source && cp " V1_1 "/demo.c source");

    ck_assert_int_eq(fetched.status, 0);
}
