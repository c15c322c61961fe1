/* options.h - reads a command's flags, and answers --help. */
#pragma once

#include "cli/failure.h"
#include "cli/usage.h"

/* Returns the operands, NULL-ended. Exits after --help or a usage error. */
char **hc_options_parse(const struct hc_usage *usage, int argc, char **argv);
