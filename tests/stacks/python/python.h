/* python.h - runs the Python under test: $TEST_PYTHON, or else Debian's. */
#pragma once

#include "support/unharmed.h"

#define PYTHON "\"${TEST_PYTHON:-/usr/bin/python3}\""
#define TARGETS "\"$SOURCE_DIR\"/tests/stacks/python/targets"

/* What the Python prints for an expression, which may use `sys` and `sysconfig`. */
const char *python_value(const char *expression);
int python_minor_version(void);

/* Profiles a command, which must succeed, into the file "log". Returns its folded stacks. */
const char *profile_command(const char *options, const char *command);

/* The same for a case of targets/cases.py. What it printed is in the file "out". */
const char *profile_case(const char *options, const char *name);

/* The samples whose stack, written ";outermost;...;innermost;", matches a regular expression. */
double samples_matching(const char *folded, const char *pattern);

/* Of the samples that match `whole`, which must be many, at least `share` also match `part`. */
void assert_share(const char *folded, const char *whole, const char *part, double share);
