/* collect.c - `hotcharge collect`, the collector that a preloaded library starts for itself. */
#include "cli/commands.h"
#include "cli/failure.h"
#include "collector/collector.h"
#include "collector/system/clock.h"
#include "collector/system/descriptors.h"
#include "common/setting_text.h"

#include <signal.h>

/* The library has told the user of a bad value. */
static void read_settings(double values[HC_NUMERIC_SETTINGS])
{
    char message[256];

    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++) {
        const char *text = hc_settings[id].variable ? getenv(hc_settings[id].variable) : NULL;

        if (!text || !hc_setting_parse(id, text, &values[id], message, sizeof message))
            values[id] = hc_settings[id].initial;
    }
}

static void open_outputs(struct hc_collection *job, const double settings[HC_NUMERIC_SETTINGS])
{
    const char *log = getenv(hc_settings[HC_JITLOG].variable);
    const char *report = getenv(hc_settings[HC_REPORT].variable);

    if (log && *log)
        job->logs = hc_log_files_open(log, job->first_pid, job->first_pid, settings, true);
    else if (settings[HC_ROTATE] > 0)
        hc_say("there is no log to rotate; set HOTCHARGE_JITLOG to a path with %%t in it");
    if (report && *report)
        job->report = hc_output_open(HC_REPORT, report, job->first_pid, job->first_pid);
}

/* The variables are about the whole run. */
static void open_recording(struct hc_collection *job, double settings[HC_NUMERIC_SETTINGS])
{
    g_autofree char *log = g_strndup(job->channel.shared->log_setting, PATH_MAX);

    hc_settings_fill_with_defaults(settings);
    job->logs = hc_log_files_open(log, job->first_pid, job->first_pid, settings, true);
}

int hc_command_collect(int argc, char **argv)
{
    struct hc_collection job = {.start_ns = hc_monotonic_ns()};
    double settings[HC_NUMERIC_SETTINGS];
    sigset_t all;

    if (argc != 2)
        hc_usage_error(NULL, "only the library starts '%s'", argv[0]);
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    hc_reserve_standard_descriptors();

    int error = hc_channel_attach(&job.channel, argv[1]);
    if (error) {
        hc_say("cannot reach the program to be profiled: %s", g_strerror(-error));
        return EXIT_FAILURE;
    }
    job.first_pid = atomic_load(&job.channel.shared->first_pid);
    if (job.channel.shared->is_recording) {
        open_recording(&job, settings);
    } else {
        read_settings(settings);
        open_outputs(&job, settings);
    }
    hc_collection_schedule(&job, settings);
    hc_announce_collector(job.channel.shared, HC_COLLECTOR_RUNNING);
    hc_drop_inherited_descriptors();
    return hc_collect(&job);
}
