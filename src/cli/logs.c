#include "cli/logs.h"

#include "cli/progress.h"
#include "model/profile/inlining.h"
#include "model/profile/load.h"
#include "views/shared/names.h"
#include "views/shared/warnings.h"

struct hc_profile *hc_logs_read(const char *command, char *const *logs,
                                const struct hc_selection_flags *flags)
{
    g_autoptr(GError) error = NULL;

    /* A mistake in the flags need not wait for a long log. */
    hc_selection_from_flags(command, flags);
    if (!logs[0])
        hc_usage_error(command, "%s needs a log, such as hotcharge.jitlog", command);

    bool needs_times = flags->needs_sample_times || flags->from || flags->to;
    struct hc_profile *profile = (needs_times ? hc_profile_load : hc_profile_load_sums)(
        (const char *const *)logs, hc_progress_begin(), &error);
    hc_progress_end();
    if (!profile)
        hc_complain("%s%s", error->message,
                    g_error_matches(error, HC_LOG_ERROR, HC_LOG_ERROR_FOREIGN)
                        ? "; read it with 'hotcharge traces'"
                        : "");
    return profile;
}

bool hc_logs_narrow(const char *command, struct hc_profile *profile,
                    const struct hc_selection_flags *flags)
{
    struct hc_selection selection = hc_selection_from_flags(command, flags);
    g_autoptr(GError) error = NULL;

    if (selection.lens.is_chosen && selection.lens.stacks == HC_STACKS_SCRIPT &&
        !profile->catalog->has_scripts)
        hc_complain("no sample has a Python function, so the stacks are shown as they are");
    if (hc_selection_apply(&selection, profile, &error))
        return true;
    hc_complain("%s", error->message);
    return false;
}

struct hc_profile *hc_logs_load(const char *command, char *const *logs,
                                const struct hc_selection_flags *flags)
{
    struct hc_profile *profile = hc_logs_read(command, logs, flags);

    if (profile && !hc_logs_narrow(command, profile, flags))
        g_clear_pointer(&profile, hc_profile_free);
    return profile;
}

GHashTable *hc_logs_find_function(struct hc_profile *profile, const char *typed)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) names = hc_names_match_one_function(profile, typed, &error);

    if (names && (!hc_names_are_inlined(profile, names) || hc_inlining_expand(profile, &error)))
        return g_steal_pointer(&names);
    hc_complain("%s", error->message);
    return NULL;
}

void hc_logs_print_notices(const struct hc_profile *profile)
{
    struct hc_summary summary = hc_summary_of(profile);
    g_autoptr(GArray) warnings = hc_warnings_of(profile, &summary);

    for (guint i = 0; i < warnings->len; i++) {
        const struct hc_warning *warning = &g_array_index(warnings, struct hc_warning, i);

        if (g_str_equal(warning->kind, HC_KEY_LOG_CUT) ||
            g_str_equal(warning->kind, "incomplete") ||
            g_str_equal(warning->kind, HC_KEY_NO_WAITS) ||
            g_str_equal(warning->kind, HC_KEY_SELECTION))
            hc_complain("%s", warning->message);
    }
}
