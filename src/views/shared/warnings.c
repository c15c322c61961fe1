#include "views/shared/warnings.h"

#include "common/setting_text.h"
#include "model/profile/programs.h"
#include "model/profile/tally.h"
#include "views/shared/wait_places.h"

#include <inttypes.h>
#include <math.h>

enum { LEAST_SAMPLES_TO_TRUST = 100 };

static const double LEAST_CUT_FRACTION = 0.01;
static const double LEAST_ANONYMOUS_FRACTION = 0.1;
static const double IDLE_BELOW_FRACTION = 1.0 / 3;
static const double LEAST_IDLE_SECONDS = 0.1;

static bool misses_system_time(const struct hc_profile *profile)
{
    return hc_notes_have(&profile->sum.notes, HC_KEY_PERF_CLOCK) ||
           hc_notes_have(&profile->sum.notes, HC_KEY_USER_TIME_ONLY);
}

/* Each hides less than a period. */
static bool short_threads_matter(const struct hc_profile *profile, const struct hc_summary *summary)
{
    return summary->unseen_seconds > 0 &&
           (double)hc_notes_count(&profile->sum.notes, HC_KEY_SHORT_THREADS) / summary->hz_asked >
               summary->unseen_seconds / 2;
}

static void warn_of_notes(GArray *warnings, const struct hc_profile *profile,
                          const struct hc_summary *summary)
{
    for (guint i = 0; i < profile->sum.notes.all->len; i++) {
        const struct hc_run_note *note = profile->sum.notes.all->pdata[i];

        if (g_str_equal(note->key, HC_KEY_PAUSED))
            continue;
        /* A program that links the library is always unsampled for a moment, at either end. */
        if (g_str_equal(note->key, HC_KEY_STOPPED) && summary->unseen_seconds == 0)
            continue;
        if (g_str_equal(note->key, HC_KEY_SHORT_THREADS) && !short_threads_matter(profile, summary))
            continue;
        if (g_str_equal(note->key, HC_KEY_USER_TIME_ONLY) &&
            hc_seconds(profile->sum.system_ns) <= summary->noise_seconds)
            continue;
        if ((g_str_equal(note->key, HC_KEY_WAITS_DENIED) ||
             g_str_equal(note->key, HC_KEY_WAITS_UNWATCHED)) &&
            !hc_waits_matter(profile, summary))
            continue;
        if (g_str_equal(note->key, HC_KEY_SHORT_COPY) &&
            (double)note->count < LEAST_CUT_FRACTION * (double)profile->sum.sampled.count)
            continue;

        struct hc_note_wording wording = hc_note_wording_of(note);
        g_autoptr(GString) message = g_string_new(wording.message);

        if (wording.counts)
            g_string_append_printf(message, " (%" PRIu64 " in all)", note->count);
        if (*note->detail)
            g_string_append_printf(message, ": %s", note->detail);
        hc_warn(warnings, note->key, "%s", message->str);
    }
    if (!profile->sum.ended && !hc_notes_have(&profile->sum.notes, HC_KEY_LOG_CUT))
        hc_warn(warnings, "incomplete",
                "the run had not ended, so these figures cover only its start");
}

/* A pause has always had the kind of a stop. */
static void tell_of_pauses(GArray *warnings, const struct hc_profile *profile,
                           const struct hc_summary *summary)
{
    if (profile->sum.has_kernel_times && hc_notes_have(&profile->sum.notes, HC_KEY_PAUSED))
        hc_warn(warnings, HC_KEY_STOPPED,
                "sampling was paused for %.2f s of the CPU time; percentages are of the other "
                "%.2f s",
                summary->paused_seconds, summary->cpu_seconds - summary->paused_seconds);
}

static void warn_of_few_samples(GArray *warnings, guint64 samples)
{
    /* Two standard errors of a share of a half, which is the least certain. */
    if (samples == 0)
        hc_warn(warnings, "few_samples", "too few samples to say anything: none was taken");
    else if (samples < LEAST_SAMPLES_TO_TRUST)
        hc_warn(warnings, "few_samples",
                "too few samples to trust: a figure may be off by %.0f points; run for longer or "
                "raise hz (a rate above the kernel tick loses system time)",
                100 / sqrt((double)samples));
}

static void warn_of_losses(GArray *warnings, const struct hc_profile *profile)
{
    for (guint i = 0; i < profile->sum.losses.all->len; i++) {
        const struct hc_run_note *loss = profile->sum.losses.all->pdata[i];

        if (loss->count > 0)
            hc_warn(warnings, "lost_samples", "%" PRIu64 " %s lost: %s", loss->count,
                    loss->count == 1 ? "sample was" : "samples were", loss->key);
    }
}

static void warn_of_cut_stacks(GArray *warnings, const struct hc_profile *profile,
                               const struct hc_summary *summary)
{
    guint64 samples = profile->sum.sampled.count;
    guint64 broken = summary->stacks[HC_STACK_BROKEN];
    guint64 misled = broken - MIN(broken, hc_notes_count(&profile->sum.notes, HC_KEY_SHORT_COPY));
    guint64 cut = samples - summary->stacks[HC_STACK_WHOLE];

    if ((double)cut < LEAST_CUT_FRACTION * (double)samples)
        return;
    if (summary->stacks[HC_STACK_TOO_DEEP])
        hc_warn(warnings, "too_deep_stacks",
                "%" PRIu64 " of %" PRIu64 " stacks were cut at the limit of %d frames, so outer "
                "callers' totals are too low",
                summary->stacks[HC_STACK_TOO_DEEP], samples, HC_MOST_FRAMES);
    if (misled)
        hc_warn(warnings, "broken_stacks",
                "%" PRIu64 " of %" PRIu64 " stacks were cut by missing or wrong unwind data, "
                "so outer callers' totals are too low",
                misled, samples);
}

/* Whether the table of programs has most of the time that no sample saw. */
static bool programs_account_for(const struct hc_profile *profile, double unseen_seconds)
{
    if (profile->sum.process_times->len == 0)
        return false;

    struct hc_spendings programs = hc_spendings_by_program(profile);
    bool accounts =
        programs.is_counted && programs.is_of_many && programs.unassigned < unseen_seconds / 2;
    hc_spendings_clear(&programs);
    return accounts;
}

static const char *cause_of_unseen_time(const struct hc_profile *profile,
                                        const struct hc_summary *summary)
{
    double half = summary->unseen_seconds / 2;
    const char *noted = hc_noted_cause_of_unseen_time(profile);

    if (misses_system_time(profile) && hc_seconds(profile->sum.system_ns) > half)
        return "system time";
    if (noted)
        return noted;
    if (short_threads_matter(profile, summary))
        return "the threads and processes that ended so soon";
    if ((double)hc_profile_lost(profile) / summary->hz_asked > half)
        return "the lost samples";
    if (programs_account_for(profile, summary->unseen_seconds))
        return "processes that were starting, exiting or too short to sample; the table by program "
               "includes that time";
    return "processes starting and exiting, setuid programs, a change of user, a nested run, or "
           "under a bare preload, static programs and a cleared environment (env -i)";
}

static void warn_of_kernel_times(GArray *warnings, const struct hc_profile *profile,
                                 const struct hc_summary *summary)
{
    double cpu = summary->cpu_seconds;
    double wall = hc_seconds(profile->sum.wall_ns);
    double system = hc_seconds(profile->sum.system_ns);

    if (summary->unseen_seconds > 0)
        hc_warn(warnings, "unseen_time",
                "%.2f s of CPU time is unseen: the kernel counted it, but no sample saw it; the "
                "likely cause is %s",
                summary->unseen_seconds, cause_of_unseen_time(profile, summary));
    if (profile->sum.time != HC_TIME_CPU)
        return;
    if (profile->sum.ended && summary->sampled_seconds - cpu > summary->noise_seconds)
        hc_warn(warnings, "excess_time",
                "the samples add up to %.2f s, more than the kernel counted; percentages are "
                "of the samples",
                summary->sampled_seconds);
    if (wall >= LEAST_IDLE_SECONDS &&
        fmax(cpu, summary->sampled_seconds) < IDLE_BELOW_FRACTION * wall)
        hc_warn(warnings, HC_KEY_MOSTLY_IDLE,
                "the run was on a CPU for only %.0f%% of its time: it was idle, or other programs "
                "had the CPUs; %s",
                100 * cpu / wall,
                profile->sum.waited_ns ? "--time wait shows where it waited"
                                       : "no waits were recorded");
    if (system > cpu / 2 && system > summary->noise_seconds)
        hc_warn(warnings, "mostly_kernel",
                "the run was mostly in the kernel (%.0f%% of its CPU time)%s", 100 * system / cpu,
                misses_system_time(profile)
                    ? ""
                    : "; that time goes to the functions that made system calls or faulted");
}

static void warn_of_anonymous_code(GArray *warnings, const struct hc_profile *profile)
{
    g_autofree struct hc_weight *self = hc_tally_self(profile);
    guint64 anonymous_ns = 0;

    for (guint i = 0; i < profile->catalog->nodes->len; i++) {
        const struct hc_node *node = profile->catalog->nodes->pdata[i];

        if (self[node->index].cpu_ns > 0 && g_str_equal(node->object->name, HC_NAME_ANONYMOUS))
            anonymous_ns += self[node->index].cpu_ns;
    }
    double fraction = (double)anonymous_ns / (double)MAX(profile->sum.sampled.cpu_ns, 1);
    if (fraction >= LEAST_ANONYMOUS_FRACTION)
        hc_warn(warnings, "anonymous_code",
                "%.0f%% of the sampled time is in generated code that no perf map names; give "
                "node --perf-basic-prof, or java -XX:+UnlockDiagnosticVMOptions "
                "-XX:+DumpPerfMapAtExit",
                100 * fraction);
}

static void warn_of_no_waits(GArray *warnings, const struct hc_window *run)
{
    if (run->waited_ns > 0)
        return;
    if (run->settings[HC_WAITS] == 0)
        hc_warn(warnings, HC_KEY_NO_WAITS,
                "no waits were recorded: the setting waits was 0, as it is under a bare preload "
                "and in logs of release 1.0.0; use 'hotcharge run', or HOTCHARGE_WAITS=50");
    else if (!hc_notes_have(&run->notes, HC_KEY_SELECTION))
        hc_warn(warnings, HC_KEY_NO_WAITS, "no waits were seen in %g looks a second",
                run->settings[HC_WAITS]);
}

GArray *hc_warnings_of(const struct hc_profile *profile, const struct hc_summary *summary)
{
    GArray *warnings = hc_warning_list_new();

    tell_of_pauses(warnings, profile, summary);
    warn_of_notes(warnings, profile, summary);
    if (profile->sum.time != HC_TIME_CPU)
        warn_of_no_waits(warnings, &profile->sum);
    else
        warn_of_few_samples(warnings, profile->sum.sampled.count);
    warn_of_losses(warnings, profile);
    if (!hc_notes_have(&profile->sum.notes, HC_KEY_NO_LIBUNWIND))
        warn_of_cut_stacks(warnings, profile, summary);
    /* Merged logs may each have asked for another rate. */
    if (profile->sum.time == HC_TIME_CPU && profile->logs <= 1 && summary->hz != summary->hz_asked)
        hc_warn(warnings, "missed_rate", "the rate reached was %.0f Hz, not the %g Hz asked for",
                summary->hz_reached, summary->hz_asked);
    if (profile->sum.has_kernel_times)
        warn_of_kernel_times(warnings, profile, summary);
    warn_of_anonymous_code(warnings, profile);
    return warnings;
}

void hc_warnings_drop_sampling(GArray *warnings)
{
    static const char *const kinds[] = {"few_samples",   "unseen_time", "too_deep_stacks",
                                        "broken_stacks", "missed_rate", "anonymous_code",
                                        "mostly_kernel"};

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        hc_warning_list_drop(warnings, kinds[i]);
}
