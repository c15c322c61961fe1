#include "cli/run_flags.h"

#include "collector/system/descriptors.h"
#include "common/setting_text.h"

#include <unistd.h>

/* A flag beats its variable, and reaches the library as that variable. */
static void settle_numbers(struct hc_setting_flags *settings, const char *command)
{
    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++) {
        const char *variable = hc_settings[id].variable;
        const char *inherited = variable ? getenv(variable) : NULL;
        char message[256];

        if (variable && settings->text[id])
            setenv(variable, settings->text[id], 1);
        else if (inherited && *inherited &&
                 !hc_setting_parse(id, inherited, &settings->values[id], message, sizeof message))
            hc_usage_error(command, "%s: %s", variable, message);
    }
}

/* A library that joins our channel leaves this to us, so that a tree says it once. */
static void warn_of_settings(const struct hc_setting_flags *settings)
{
    for (int kind = 0; kind < HC_MISMATCHES; kind++) {
        const char *warning = hc_settings_warning_of(kind, settings->values);

        if (warning)
            hc_complain("%s", warning);
    }
}

/* The command does not get the paths, or a profiler that it starts would write to them too. */
char *hc_take_path(const struct hc_setting_flags *settings, enum hc_setting_id id,
                   const char *fallback)
{
    const char *given = settings->text[id] ? settings->text[id] : getenv(hc_settings[id].variable);
    char *path = g_strdup(given ? given : fallback);

    unsetenv(hc_settings[id].variable);
    return path;
}

bool hc_run_flags_open_outputs(const struct hc_run_flags *flags, struct hc_collection *job)
{
    if (*flags->log_path) {
        job->logs = hc_log_files_open(flags->log_path, job->first_pid, getpid(),
                                      flags->settings.values, false);
        if (!job->logs)
            return false;
    }
    if (*flags->report_path)
        job->report = hc_output_open(HC_REPORT, flags->report_path, job->first_pid, getpid());
    return job->report || !*flags->report_path;
}

/* Only flags are refused: a variable may have been meant for an outer run. */
static void check_rotation(const struct hc_run_flags *flags, const char *command)
{
    const struct hc_setting_flags *settings = &flags->settings;
    bool rotates = settings->values[HC_ROTATE] > 0;

    if (settings->text[HC_ROTATE] && rotates && !strstr(flags->log_path, "%t"))
        hc_usage_error(
            command,
            "--rotate needs a log with %%t in its path, such as --jitlog 'app-%%t.jitlog'");
    if (settings->text[HC_KEEP] && settings->values[HC_KEEP] > 0 && !rotates)
        hc_usage_error(command, "--keep needs --rotate, as a run has only one log without it");
}

static void watch_waits_unless_told(const struct hc_setting_flags *settings)
{
    const char *variable = hc_settings[HC_WAITS].variable;
    const char *inherited = getenv(variable);
    g_autofree char *usual = g_strdup_printf("%d", HC_USUAL_WAITS);

    if (!settings->text[HC_WAITS] && (!inherited || !*inherited))
        setenv(variable, usual, 1);
}

void hc_run_flags_settle(struct hc_run_flags *flags, const char *command)
{
    watch_waits_unless_told(&flags->settings);
    settle_numbers(&flags->settings, command);
    warn_of_settings(&flags->settings);
    hc_reserve_standard_descriptors();
    flags->log_path = hc_take_path(&flags->settings, HC_JITLOG,
                                   flags->settings.values[HC_ROTATE] > 0 ? "hotcharge-%t.jitlog"
                                                                         : "hotcharge.jitlog");
    flags->report_path = hc_take_path(&flags->settings, HC_REPORT, "");
    check_rotation(flags, command);
    if (*flags->log_path && g_str_equal(flags->log_path, flags->report_path) &&
        !g_str_equal(flags->log_path, "/dev/null"))
        hc_usage_error(command, "the log and the report cannot both go to %s", flags->log_path);
}

void hc_run_flags_clear(struct hc_run_flags *flags)
{
    g_free(flags->log_path);
    g_free(flags->report_path);
}
