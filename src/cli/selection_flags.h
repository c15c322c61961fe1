/* selection_flags.h - the flags that select samples from a log. */
#pragma once

#include "cli/lens_flags.h"
#include "cli/selection.h"

/* As typed. */
struct hc_selection_flags {
    const char *focus[HC_MOST_REPEATS + 1];
    const char *ignore[HC_MOST_REPEATS + 1];
    const char *thread[HC_MOST_REPEATS + 1];
    const char *process[HC_MOST_REPEATS + 1];
    const char *from;
    const char *to;
    bool inline_frames;
    struct hc_lens_flags lens;
    bool is_for_tools;       /* the output is JSON or the like, which has defaults of its own */
    bool needs_sample_times; /* and addresses. The command's own wish: they cost memory */
};

/* Entries for a command's table of options, which fill the struct that `flags` points to. */
/* clang-format off */
#define HC_SELECTION_OPTIONS(flags)                                                                \
    {"focus", "keep only the stacks that pass through this function",                              \
     .value_name = "NAME", .value = (flags)->focus, .repeats = true, .heading = "Filters"},        \
    {"ignore", "drop the stacks that pass through this function",                                  \
     .value_name = "NAME", .value = (flags)->ignore, .repeats = true},                             \
    {"thread", "keep only the threads with this name or tid",                                      \
     .value_name = "NAME", .value = (flags)->thread, .repeats = true},                             \
    {"process", "keep only the processes with this command or pid",                                \
     .value_name = "NAME", .value = (flags)->process, .repeats = true},                            \
    {"from", "start this far into the run, such as 1.5s or 200ms",                                 \
     .value_name = "TIME", .value = &(flags)->from},                                               \
    {"to", "stop this far into the run", .value_name = "TIME", .value = &(flags)->to},             \
    HC_LENS_OPTIONS(&(flags)->lens, "Time and frames"),                                            \
    {"inline", "show inlined functions as frames of their own", .present = &(flags)->inline_frames}
/* clang-format on */

/* What the flags mean. Exits on a usage error. */
struct hc_selection hc_selection_from_flags(const char *command,
                                            const struct hc_selection_flags *flags);
