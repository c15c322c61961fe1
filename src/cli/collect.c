/* collect.c - `hotcharge collect`, the collector that a preloaded library starts for itself. */
#include "cli/commands.h"
#include "cli/failure.h"
#include "collector/clock.h"
#include "collector/collector.h"
#include "collector/descriptors.h"

#include <signal.h>

static struct hc_output *open_from_environment(enum hc_setting_id id, pid_t first_pid)
{
    const char *path = getenv(hc_settings[id].variable);

    return path && *path ? hc_output_open(id, path, first_pid, first_pid) : NULL;
}

int hc_command_collect(int argc, char **argv)
{
    struct hc_collection job = {.start_ns = hc_monotonic_ns()};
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
    job.log = open_from_environment(HC_JITLOG, job.first_pid);
    job.report = open_from_environment(HC_REPORT, job.first_pid);
    hc_announce_collector(job.channel.shared, HC_COLLECTOR_RUNNING);
    hc_drop_inherited_descriptors();
    return hc_collect(&job);
}
