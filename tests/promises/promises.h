/*
 * promises.h - what docs/promises.md says that every later release must go on doing.
 *
 * The files in v1/ are from the first release, and are never edited. A name that is added later
 * gets a test of its own, and a new format or header a folder of its own.
 */
#pragma once

#include "support/support.h"

#define V1 "\"$SOURCE_DIR/tests/promises/v1\""

/* Puts the logs "demo" and "pypy", and demo's source, in the scratch folder. */
static inline void fetch_logs(void)
{
    ck_assert_int_eq(shell("gunzip <" V1 "/demo.jitlog.gz >demo && cp " V1 "/demo.c . && "
                           "cp \"$SOURCE_DIR/tests/model/jitlog/pypy/loops.jitlog\" pypy")
                         .status,
                     0);
}
