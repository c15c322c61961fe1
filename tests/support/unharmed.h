/* unharmed.h - checks that a target behaves the same with and without the library, and is profiled.
 */
#pragma once

#include "support/support.h"

/*
 * Runs a shell command bare, and then preloaded with `settings` (such as "HOTCHARGE_HZ=5000").
 * Both must give the same output and status, which may not be a broken REQUIRE's.
 * Returns the JSON report, once the log is complete.
 */
json_t *profile_unharmed(const char *settings, const char *command);

/* The JSON report of a log, once its collector has closed it. */
json_t *report_when_complete(const char *log);

/* The CPU seconds that a report gives to a function's own code. */
double self_seconds(const json_t *report, const char *function);
