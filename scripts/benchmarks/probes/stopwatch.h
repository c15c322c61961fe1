/*
 * stopwatch.h - times a profiler's signal handler from inside, without its knowledge.
 *
 * It asks the kernel for the handler, below any wrapper of sigaction(), and installs one that calls
 * it between two readings of the clock. It does so twice a signal: the first call finds the caches
 * as the kernel left them, and the repeat finds them warm. Callgrind counts only these calls.
 */
#pragma once

#include <stdbool.h>

void stopwatch_start(int signal_number);

/* Whether enough warm calls have been timed. */
bool stopwatch_is_full(void);

void stopwatch_print(void);
