#include "cli/lens_flags.h"

#include "cli/values.h"

struct hc_lens hc_lens_from_flags(const char *command, const struct hc_lens_flags *flags)
{
    struct hc_lens lens = {.is_chosen = flags->stacks != NULL};

    if (flags->stacks)
        lens.stacks = hc_word_from_flag(command, "stacks", flags->stacks, hc_stack_style_names,
                                        HC_STACK_STYLES);
    if (flags->time)
        lens.time = hc_word_from_flag(command, "time", flags->time, hc_time_names, HC_TIMES);
    return lens;
}
