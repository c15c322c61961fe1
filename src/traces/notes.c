#include "traces/notes.h"

#include "profile/profile.h"

#include <inttypes.h>

static void add(json_t *notes, const char *kind, json_t *message)
{
    json_array_append_new(notes, json_pack("{s:s, s:o}", "kind", kind, "message", message));
}

json_t *hc_traces_notes(const struct hc_traces *traces)
{
    json_t *notes = json_array();

    if (traces->cut)
        add(notes, HC_KEY_LOG_CUT,
            json_sprintf("the log was cut short at byte offset %" PRIu64
                         ", and this is what came before the cut",
                         traces->end_offset));
    if (traces->is_profile)
        add(notes, "profile",
            json_string("this is a hotcharge profile, where an object's count is its own samples; "
                        "for times and callers, use 'hotcharge report'"));
    else if (traces->ranked->len == 0)
        add(notes, "no_traces",
            json_string("nothing ran long enough to be traced, or the log "
                        "was cut before it did"));
    else if (!traces->has_counters)
        add(notes, "no_counters",
            json_string("every count is 0, as the log has no counters; PyPy writes them at exit, "
                        "so it was killed or is still running, or the log was cut"));
    if (traces->stray_counters)
        add(notes, "stray_counters",
            json_sprintf("counters for code that is not in the log were left out (%" PRIu64
                         " of them); logging may have begun late",
                         traces->stray_counters));
    if (traces->repeated_ids)
        add(notes, "repeated_ids",
            json_string("trace ids repeat, as when a forked child writes to the same log; counts "
                        "go to the latest trace with an id, and those from before a fork count "
                        "once for each process"));
    return notes;
}
