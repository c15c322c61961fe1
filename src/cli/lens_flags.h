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
#define HC_LENS_OPTIONS(flags, its_heading)                                                        \
    {"time", "show CPU time (the default), waits, or both",                                        \
     HC_WORDS(hc_time_names), .value = &(flags)->time, .heading = (its_heading)},                  \
    {"stacks", "show Python's functions, every frame, or native ones",                             \
     HC_WORDS(hc_stack_style_names), .value = &(flags)->stacks}
/* clang-format on */

/* Exits on a usage error. */
struct hc_lens hc_lens_from_flags(const char *command, const struct hc_lens_flags *flags);
