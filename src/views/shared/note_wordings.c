#include "views/shared/note_wordings.h"

static const struct hc_note_wording note_wordings[] = {
    {HC_KEY_NOT_PRELOADED, "a program could not be profiled",
     "a program that could not be profiled", false},
    {HC_KEY_STOPPED, "sampling was off for part of the run", "the time when sampling was off",
     false},
    {HC_KEY_THREAD_UNSAMPLED, "some threads could not be sampled",
     "the threads that were not sampled", true},
    {HC_KEY_CONFINED,
     "a thread was not sampled while it used strict seccomp or syscall user dispatch",
     "the threads that forbade system calls", false},
    {HC_KEY_PERF_CLOCK, "this rate uses the perf clock, which does not sample system time", NULL,
     false},
    {HC_KEY_USER_TIME_ONLY,
     "system time was not sampled: from outside, that takes root, CAP_PERFMON or "
     "kernel.perf_event_paranoid at 1",
     NULL, false},
    {HC_KEY_SHORT_COPY,
     "some stacks were cut where the kernel's copy ends, at 64 KB or at a page never used", NULL,
     true},
    {HC_KEY_SHORT_THREADS,
     "some threads ended before their first sample, which a higher hz brings sooner", NULL, true},
    {HC_KEY_PERF_DENIED, "the perf clock was denied, so the kernel tick limits the rate", NULL,
     false},
    {HC_KEY_COMPILES_LOST,
     "some compiles are missing, as they came faster than they could be logged", NULL, false},
    {HC_KEY_EVENTS_LOST, "some events are missing, as the collector fell behind", NULL, true},
    {HC_KEY_EVENTS_LATE, "some events were logged late or not at all, as the collector fell behind",
     NULL, true},
    {HC_KEY_NO_LIBUNWIND,
     "stacks were cut and nothing native could fire, as libunwind is missing or of an unknown kind",
     NULL, false},
    {HC_KEY_PYTHON_UNKNOWN, "Python's functions are missing, as this Python cannot be read", NULL,
     false},
    {HC_KEY_PYTHON_DROPPED, "some samples have only native frames, as Python's were in doubt", NULL,
     true},
    {HC_KEY_PYTHON_LATE, "some samples have Python's frames of a moment later", NULL, true},
    {HC_KEY_WAITS_DENIED, "some waits have their time, but no stack or kind", NULL, false},
    {HC_KEY_WAITS_UNWATCHED, "some waits are missing", NULL, false},
    {HC_KEY_PERF_MAP, "names from a perf map are missing", NULL, false},
    {HC_KEY_LEDGER_BUSY, "the ledger was in use when samples came", NULL, true},
    {HC_KEY_STILL_RUNNING, "some processes were still running, and only their time so far is here",
     NULL, false},
    {HC_KEY_FOLDED, "the run passed a limit of this report, though not of the log", NULL, false},
    {HC_KEY_LOGS_MISSING, "part of the run between these logs is in none of them", NULL, false},
    {HC_KEY_LOG_CUT, "the log was cut short, and this is what came before the cut", NULL, false},
};

struct hc_note_wording hc_note_wording_of(const struct hc_run_note *note)
{
    for (size_t i = 0; i < G_N_ELEMENTS(note_wordings); i++)
        if (g_str_equal(note->key, note_wordings[i].key))
            return note_wordings[i];
    return (struct hc_note_wording){.message = note->key};
}

const char *hc_noted_cause_of_unseen_time(const struct hc_profile *profile)
{
    for (size_t i = 0; i < G_N_ELEMENTS(note_wordings); i++)
        if (note_wordings[i].cause_of_unseen_time &&
            hc_notes_have(&profile->sum.notes, note_wordings[i].key))
            return note_wordings[i].cause_of_unseen_time;
    return NULL;
}
