#include "views/traces/notes.h"

#include "model/profile/profile.h"

#include <inttypes.h>

GArray *hc_traces_notes(const struct hc_traces *traces)
{
    GArray *notes = hc_warning_list_new();

    if (traces->cut)
        hc_warn(notes, HC_KEY_LOG_CUT,
                "the log was cut short at byte offset %" PRIu64
                ", and this is what came before the cut",
                traces->end_offset);
    if (traces->is_growing)
        hc_warn(notes, "incomplete",
                "the log is still being written, and this is what it holds so far");
    if (traces->is_profile)
        hc_warn(notes, "profile",
                "this is a hotcharge profile, where a function's count is its own samples; "
                "for times and callers, use 'hotcharge report'");
    else if (traces->ranked->len == 0)
        hc_warn(notes, "no_traces",
                "nothing ran long enough to be traced, or the log was cut before it did");
    else if (!traces->has_counters)
        hc_warn(notes, "no_counters",
                "every count is 0, as the log has no counters; PyPy writes them at exit, "
                "so it was killed or is still running, or the log was cut");
    if (traces->stray_counters)
        hc_warn(notes, "stray_counters",
                "counters for code that is not in the log were left out (%" PRIu64
                " of them); logging may have begun late",
                traces->stray_counters);
    if (traces->repeated_ids)
        hc_warn(notes, "repeated_ids",
                "trace ids repeat, as when a forked child writes to the same log; counts "
                "go to the latest trace with an id, and those from before a fork count "
                "once for each process");
    return notes;
}
