/* attach.c - `hotcharge attach`: profiles a process that is already running, from outside. */
#include "cli/attachable.h"
#include "cli/commands.h"
#include "cli/lens_flags.h"
#include "cli/run_flags.h"
#include "cli/values.h"

#include <unistd.h>

static pid_t parse(int argc, char **argv, struct hc_run_flags *flags, struct hc_lens *lens)
{
    struct hc_lens_flags lens_flags = {0};
    const struct hc_option options[] = {HC_LENS_OPTIONS(&lens_flags, "The report"), {0}};
    const struct hc_usage usage = {
        .operands = "PID",
        .description =
            "Profile a running process and its descendants from outside, until Ctrl-C, the\n"
            "--duration or its end. It is never stopped or changed. The report goes to stderr\n"
            "and the log to hotcharge.jitlog; --jitlog '' keeps no log. For either path, - is\n"
            "stdout. The flags are those of `run`, but no function fires.",
        .options = options,
        .settings = &flags->settings,
    };
    pid_t pid = hc_pid_from_operands(argv[0], hc_options_parse(&usage, argc, argv));

    if (flags->settings.text[HC_WARM_START])
        hc_usage_error(argv[0], "--warm fires triggers, which only `hotcharge run` can");
    *lens = hc_lens_from_flags(argv[0], &lens_flags);
    hc_run_flags_settle(flags, argv[0]);
    return pid;
}

static int attach(struct hc_collection *job, const struct hc_run_flags *flags)
{
    g_autoptr(GError) error = NULL;

    if (!hc_is_attachable(job->first_pid, &error) || !hc_attach_prepare(job, &error)) {
        hc_complain("%s", error->message);
        return EXIT_FAILURE;
    }
    if (!hc_run_flags_open_outputs(flags, job)) {
        hc_log_files_close(job->logs);
        return EXIT_FAILURE;
    }
    if (isatty(STDERR_FILENO))
        hc_say("profiling process %d; Ctrl-C stops and gives the report", job->first_pid);
    return hc_attach_and_collect(job, flags->settings.values);
}

int hc_command_attach(int argc, char **argv)
{
    struct hc_run_flags flags = {0};
    struct hc_collection job = {0};

    job.first_pid = parse(argc, argv, &flags, &job.lens);

    int status = attach(&job, &flags);
    hc_run_flags_clear(&flags);
    return status;
}
