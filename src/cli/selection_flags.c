#include "cli/selection_flags.h"

#include "cli/values.h"

#include <math.h>

static guint64 time_from_flag(const char *command, const char *flag, const char *text)
{
    double seconds = hc_seconds_in(text);

    if (!isnan(seconds))
        return (guint64)llround(seconds * 1e9);
    hc_usage_error(command,
                   "--%s needs a time from the start of the run, such as 1.5, 1.5s, 200ms or 2min, "
                   "not '%s'",
                   flag, text);
}

static const char *const *names_from_flag(const char *command, const char *flag,
                                          const char *const *names)
{
    if (g_strv_contains(names, ""))
        hc_usage_error(command, "--%s needs a name", flag);
    return names[0] ? names : NULL;
}

struct hc_selection hc_selection_from_flags(const char *command,
                                            const struct hc_selection_flags *flags)
{
    struct hc_selection selection = {
        .focus = names_from_flag(command, "focus", flags->focus),
        .ignore = names_from_flag(command, "ignore", flags->ignore),
        .thread = names_from_flag(command, "thread", flags->thread),
        .process = names_from_flag(command, "process", flags->process),
        .from_ns = flags->from ? time_from_flag(command, "from", flags->from) : 0,
        .to_ns = flags->to ? time_from_flag(command, "to", flags->to) : 0,
        .inline_frames = flags->inline_frames,
        .lens = hc_lens_from_flags(command, &flags->lens),
    };

    if (flags->is_for_tools)
        selection.lens = hc_lens_for_tools(selection.lens);
    if (flags->to && selection.to_ns <= selection.from_ns)
        hc_usage_error(command, "--to must be later than %s", flags->from ? "--from" : "0");
    return selection;
}
