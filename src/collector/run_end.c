#include "collector/run_end.h"

#include "collector/sinks/exit_report.h"
#include "collector/system/procfs.h"

enum {
    /* A child that has been spawned is unknown to us until it has loaded the library. */
    LINGER_FOR_CHILDREN_MS = 500,
    LINGER_IN_DOUBT_MS = 30, /* the first process could not say whether it had any */
    GRACE_MS = 50,           /* for processes that end along with the first */
};

static bool first_has_ended(struct hc_loop *loop)
{
    return loop->tree.first_died || (loop->tree.first_exited && !loop->job->supervisor);
}

static bool others_live(const struct hc_loop *loop)
{
    /* The first process is still attached while it waits for the report. */
    int ours = loop->tree.first_exited && !loop->tree.first_died ? 2 : 1;

    return loop->tree.running > 0 || hc_channel_users(&loop->job->channel) > ours;
}

static bool may_get_newcomers(const struct hc_loop *loop)
{
    const struct hc_collection *job = loop->job;

    return loop->now_ns < loop->linger_until_ns &&
           hc_may_have_young_child(job->first_pid, LINGER_FOR_CHILDREN_MS,
                                   job->supervisor ? job->supervisor->pid : -1);
}

static bool run_is_over(struct hc_loop *loop)
{
    if (others_live(loop) || may_get_newcomers(loop))
        return false;

    /* One may have come and gone, or execed a program that is yet to attach, since we looked. */
    hc_loop_catch_up(loop);
    return !others_live(loop);
}

/* Whoever waits for us is then told either of a whole log, or of processes that live on. */
static bool survivors_are_known(struct hc_loop *loop)
{
    loop->outlived = !run_is_over(loop);
    return !loop->outlived || (loop->now_ns >= loop->grace_until_ns && others_live(loop));
}

static void work_until_report_is_due(struct hc_loop *loop)
{
    const struct hc_supervisor *supervisor = loop->job->supervisor;
    struct rusage usage;

    hc_loop_work_until(loop, first_has_ended);
    hc_loop_update_window(loop);
    if (supervisor && loop->tree.first_died && hc_supervisor_receive_usage(supervisor, &usage))
        hc_tree_reap_first(loop->source.tree, &usage);
    if (loop->tree.first_left_children)
        loop->linger_until_ns = hc_loop_in_ms(loop, LINGER_FOR_CHILDREN_MS);
    else if (!loop->tree.first_exited)
        loop->linger_until_ns = hc_loop_in_ms(loop, LINGER_IN_DOUBT_MS);
    loop->grace_until_ns = hc_loop_in_ms(loop, GRACE_MS);
    hc_loop_work_until(loop, survivors_are_known);
    hc_channel_source_assume_first(&loop->source, supervisor ? supervisor->command : "");
}

static void finish_log(struct hc_loop *loop)
{
    hc_loop_update_window(loop);
    loop->recorder.window.ended = true;
    hc_loop_close_window(loop, true);
    hc_loop_close_log_when_sent(loop, HC_READER_MS);
}

static enum hc_survivors survivors_of(const struct hc_loop *loop)
{
    if (!loop->outlived || loop->time_is_up || loop->job->attach_with)
        return HC_NO_SURVIVORS;
    return hc_output_descriptor(hc_log_files_output(loop->job->logs)) >= 0 ? HC_SURVIVORS_LOGGED
                                                                           : HC_SURVIVORS_UNLOGGED;
}

void hc_follow_run(struct hc_loop *loop)
{
    work_until_report_is_due(loop);

    bool ends_with_report = hc_loop_must_stop(loop) || !loop->outlived || !loop->job->logs;
    if (ends_with_report) {
        finish_log(loop);
    } else {
        hc_loop_update_window(loop);
        hc_loop_close_window(loop, true);
    }
    if (!loop->job->channel.shared->is_recording)
        hc_print_exit_report(loop->sinks.totals, loop->job->lens, survivors_of(loop),
                             loop->job->report);
    loop->reported = true;
    hc_loop_send_text(loop);
    hc_collection_release_waiters(loop->job, hc_loop_has_outputs(loop) ? HC_COLLECTOR_GOES_ON
                                                                       : HC_COLLECTOR_ENDS);
    if (!ends_with_report) {
        hc_loop_work_until(loop, run_is_over);
        finish_log(loop);
    }
}
