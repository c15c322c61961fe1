/* lens_flags.h - the flags that say how a profile is shown, which every view has. */
#pragma once

#include "cli/options.h"
#include "model/profile/lens.h"

/* As typed. */
struct hc_lens_flags {
    const char *stacks;
    const char *time;
};

/* Entries for a command's table of options, which fill the struct that `flags` points to. */
/* clang-format off */
#define HC_LENS_OPTIONS(flags)                                                                     \
    {"stacks", "show Python's stacks as script, mixed or native",                                  \
     .value_name = "STYLE", .value = &(flags)->stacks},                                             \
    {"time", "show cpu time (the default), wait time, or both as wall",                            \
     .value_name = "KIND", .value = &(flags)->time}
/* clang-format on */

/* Exits on a usage error. */
struct hc_lens hc_lens_from_flags(const char *command, const struct hc_lens_flags *flags);
