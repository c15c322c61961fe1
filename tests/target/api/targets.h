/* targets.h - builds and runs the programs in targets/. */
#pragma once

#include "support/support.h"

/* Flags that link a target with the library, and words that preload it for one command. */
#define LINKED "\"$LIBHOTCHARGE\" -Wl,-rpath,\"$BUILD_DIR\"/.libs"
#define PRELOADED "LD_PRELOAD=\"$LIBHOTCHARGE\" "

/* Compiles targets/`source` to `output`, optimised and without frame pointers. */
void build_target(const char *output, const char *source, const char *flags);

/* Runs a shell command that must succeed. */
struct outcome run_target(const char *command);
