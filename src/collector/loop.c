#include "collector/loop.h"

#include "collector/attachment.h"
#include "collector/system/clock.h"

#include <malloc.h>
#include <poll.h>

enum {
    FLUSH_MS = 250,
    SNAPSHOT_MS = 1000,
    POLL_MS = 10, /* for what no descriptor will announce */

    RECORDS_BETWEEN_CHECKS = 1024,
    RECORDS_BETWEEN_TRIMS = 4096,
    LEAST_RECORDS_IN_A_BURST = 256,
    MOST_RECORDS_IN_A_CALM = 16, /* between two flushes */
    UNIT_IDLE_US = 5 * G_USEC_PER_SEC,
};

uint64_t hc_loop_in_ms(const struct hc_loop *loop, uint64_t milliseconds)
{
    return loop->now_ns + milliseconds * HC_NS_A_MS;
}

static struct hc_output *log_of(const struct hc_loop *loop)
{
    return hc_log_files_output(loop->job->logs);
}

/* What the processes use after the duration is no part of the profile. */
static void poll_usage(struct hc_loop *loop)
{
    if (!loop->time_is_up)
        hc_tree_poll_usage(loop->source.tree);
}

void hc_loop_update_window(struct hc_loop *loop)
{
    /* The run ends with its last record or its last death, however long we take afterwards. */
    bool all_exited = loop->tree.first_exited && loop->tree.running == 0;

    poll_usage(loop);
    hc_exec_watch_tell_failures(loop->exec_watch, &loop->recorder.window.notes);
    hc_perf_source_update_window(loop->perf, &loop->recorder.window);
    hc_channel_source_update_window(&loop->source, all_exited ? 0 : loop->last_seen_running_ns);
}

static bool report_is_near(const struct hc_loop *loop)
{
    return (loop->tree.first_exited || loop->tree.first_died) && !loop->reported;
}

/* A log or a report that ends here needs them all. Until then, idle processes cost the log nothing.
 */
static void tell_process_times(struct hc_loop *loop, bool is_snapshot)
{
    const struct hc_window *window = &loop->recorder.window;
    bool is_last = window->ended || report_is_near(loop) ||
                   hc_window_end_ns(window) >= hc_log_files_due_ns(loop->job->logs);

    if (is_last || is_snapshot)
        hc_tree_tell_times(loop->source.tree, is_last);
}

void hc_loop_close_window(struct hc_loop *loop, bool with_charges)
{
    struct hc_recorder *recorder = &loop->recorder;

    if (with_charges) {
        loop->next_snapshot_ns = hc_loop_in_ms(loop, SNAPSHOT_MS);
        loop->samples_at_snapshot = recorder->sampled.count;
    }
    tell_process_times(loop, with_charges);
    hc_pauses_note(&loop->pauses, &recorder->window);
    hc_sinks_take(&loop->sinks, &recorder->window, &recorder->heat, with_charges);
}

/* The open window must be empty: what only it holds would pass for alive. */
static void sweep_if_due(struct hc_loop *loop)
{
    /* With the first process, its functions end; but the report is about to list them. */
    if (report_is_near(loop) || !hc_sinks_want_sweep(&loop->sinks))
        return;

    struct hc_sweep *sweep = hc_sweep_begin(loop->recorder.catalog);
    hc_recorder_keep(&loop->recorder, sweep);
    hc_channel_source_keep(&loop->source, sweep);
    hc_sinks_sweep(&loop->sinks, sweep);
    hc_recorder_sweep(&loop->recorder, sweep);
    hc_sinks_finish_sweep(&loop->sinks, sweep);
}

static void take_record(const struct hc_record *record, struct hc_binary *binary, void *context)
{
    struct hc_loop *loop = context;
    struct hc_recorder *recorder = &loop->recorder;

    hc_channel_source_take(&loop->source, record, binary);
    if (++loop->records % RECORDS_BETWEEN_CHECKS == 0 &&
        hc_sinks_want_window(&loop->sinks, &recorder->window)) {
        poll_usage(loop);
        hc_channel_source_update_window(&loop->source, 0);
        hc_loop_close_window(loop, false);
        sweep_if_due(loop);
    }
}

static struct hc_perf_source *current_perf_source(struct hc_loop *loop)
{
    if (loop->exec_watch)
        loop->perf = hc_exec_watch_source(loop->exec_watch);
    return loop->perf;
}

/* What was seen of a process from outside comes before the image that speaks for itself. */
static void take_from_channel(const struct hc_record *record, struct hc_binary *binary,
                              void *context)
{
    struct hc_loop *loop = context;

    if (record->type == HC_RECORD_PROCESS)
        hc_perf_source_take(current_perf_source(loop), record->time_ns, take_record, loop);
    take_record(record, binary, loop);
}

static void take_records(struct hc_loop *loop)
{
    uint64_t until_ns = hc_monotonic_ns();

    hc_recorder_count_damage(&loop->recorder, hc_drain_take(loop->drain, take_from_channel, loop));
    hc_perf_source_take(current_perf_source(loop), until_ns, take_record, loop);
    if (loop->job->attach_with && !loop->time_is_up)
        hc_attachment_obey(&loop->job->channel.shared->control, &loop->recorder, loop->now_ns);
}

static void end_profile_if_due(struct hc_loop *loop)
{
    struct hc_collection *job = loop->job;
    struct hc_control *control = &job->channel.shared->control;
    uint64_t resume_ns = control->first_resume_ns;

    /* A process that resumes itself is known by its samples. */
    hc_duration_look(&job->duration, loop->now_ns,
                     resume_ns != 0 || loop->recorder.sampled.count > 0, resume_ns - job->start_ns);
    if (loop->now_ns < hc_duration_end_ns(&job->duration))
        return;
    control->profile_has_ended = true;
    hc_order_post(control, NULL, HC_PAUSED, 0); /* a VM may still want its triggers */
    poll_usage(loop);
    hc_wait_source_finish(&loop->source.waits);
    loop->time_is_up = true;
}

bool hc_loop_must_stop(const struct hc_loop *loop)
{
    bool ends_with_first = loop->job->channel.shared->is_recording || loop->job->attach_with;
    bool first_has_ended = loop->tree.first_exited || loop->tree.first_died;

    return loop->terminated || loop->time_is_up || (ends_with_first && first_has_ended);
}

void hc_loop_catch_up(struct hc_loop *loop)
{
    if (loop->time_is_up)
        return;
    loop->now_ns = hc_monotonic_ns() - loop->job->start_ns;
    end_profile_if_due(loop);
    if (loop->tree.running > 0)
        loop->last_seen_running_ns = loop->now_ns;
    hc_tree_notice_deaths(loop->source.tree);
    take_records(loop);
    hc_tree_drop_dead(loop->source.tree);
    loop->tree = hc_tree_state(loop->source.tree);
}

/* A burst leaves free memory in the middle of the heap, which malloc would keep for ever. */
static void trim_if_due(struct hc_loop *loop, bool has_freed)
{
    bool is_calm = loop->records - loop->records_at_flush <= MOST_RECORDS_IN_A_CALM;
    uint64_t due = is_calm ? LEAST_RECORDS_IN_A_BURST : RECORDS_BETWEEN_TRIMS;

    loop->records_at_flush = loop->records;
    if (has_freed || loop->records - loop->records_at_trim >= due) {
        malloc_trim(0);
        loop->records_at_trim = loop->records;
    }
}

static void flush_if_due(struct hc_loop *loop)
{
    /* The log opens with the first process's command and settings. */
    if (loop->next_flush_ns == 0 && !loop->recorder.first_process &&
        loop->now_ns < FLUSH_MS * HC_NS_A_MS)
        return;
    if (loop->now_ns < loop->next_flush_ns)
        return;

    hc_loop_update_window(loop);
    hc_loop_close_window(loop, loop->now_ns >= loop->next_snapshot_ns &&
                                   loop->recorder.sampled.count != loop->samples_at_snapshot);
    hc_symbols_drop_idle(loop->symbols);
    bool has_freed = hc_symbols_close_units(loop->symbols, hc_monotonic_us() - UNIT_IDLE_US);
    sweep_if_due(loop);
    loop->next_flush_ns = CLAMP(hc_log_files_due_ns(loop->job->logs), hc_loop_in_ms(loop, 1),
                                hc_loop_in_ms(loop, FLUSH_MS));
    trim_if_due(loop, has_freed);
}

static int ms_to_next_task(const struct hc_loop *loop)
{
    uint64_t now_ns = hc_monotonic_ns() - loop->job->start_ns;
    uint64_t flush_ns = loop->next_flush_ns ?: now_ns + FLUSH_MS * HC_NS_A_MS;
    uint64_t due_ns = MIN(flush_ns, hc_duration_end_ns(&loop->job->duration));

    return (int)((due_ns - MIN(now_ns, due_ns) + HC_NS_A_MS - 1) / HC_NS_A_MS);
}

static struct pollfd room_in(const struct hc_output *output)
{
    return (struct pollfd){.fd = hc_output_is_behind(output) ? hc_output_descriptor(output) : -1,
                           .events = POLLOUT};
}

static void wait_for_news(struct hc_loop *loop)
{
    struct pollfd sources[] = {
        {.fd = loop->termination, .events = POLLIN},
        {.fd = hc_viewers_descriptor(loop->sinks.viewers), .events = POLLIN},
        {.fd = hc_drain_descriptor(loop->drain), .events = POLLIN},
        {.fd = loop->perf ? hc_perf_source_descriptor(loop->perf)
                          : hc_exec_watch_descriptor(loop->exec_watch),
         .events = POLLIN},
        {.fd = hc_tree_descriptor(loop->source.tree), .events = POLLIN},
        room_in(log_of(loop)),
    };
    bool must_poll =
        loop->tree.polled > 0 || loop->tree.running == 0 || loop->now_ns < loop->grace_until_ns;

    poll(sources, G_N_ELEMENTS(sources),
         MIN(must_poll ? POLL_MS : FLUSH_MS, ms_to_next_task(loop)));
    loop->terminated = sources[0].revents != 0;
    if (sources[1].revents)
        hc_viewers_serve(loop->sinks.viewers);
}

/* Whether an output that will get no more has been read, or never will be. */
static bool is_done_with(struct hc_output *output, int wait_ms)
{
    return hc_output_send(output, wait_ms) || hc_output_is_abandoned(output);
}

static void close_when_sent(struct hc_output **output)
{
    if (is_done_with(*output, 0))
        hc_output_close(g_steal_pointer(output));
}

void hc_loop_close_log_when_sent(struct hc_loop *loop, int wait_ms)
{
    if (is_done_with(log_of(loop), wait_ms))
        hc_log_files_close(g_steal_pointer(&loop->job->logs));
}

void hc_loop_send_text(struct hc_loop *loop)
{
    hc_output_send(loop->messages, 0);
    if (!loop->reported)
        return;
    close_when_sent(&loop->job->report);
    close_when_sent(&loop->messages);
}

void hc_loop_work_until(struct hc_loop *loop, bool (*done)(struct hc_loop *loop))
{
    for (hc_loop_catch_up(loop); !done(loop) && !hc_loop_must_stop(loop); hc_loop_catch_up(loop)) {
        flush_if_due(loop);
        hc_output_send(log_of(loop), 0);
        hc_loop_send_text(loop);
        wait_for_news(loop);
    }
}

bool hc_loop_has_outputs(const struct hc_loop *loop)
{
    return loop->job->logs || loop->job->report || loop->messages;
}

/* Nobody waits for us any more, so a reader may pause for as long as its pipe stays open. */
void hc_loop_wait_for_readers(struct hc_loop *loop)
{
    struct hc_collection *job = loop->job;

    for (;;) {
        hc_loop_close_log_when_sent(loop, 0);
        hc_loop_send_text(loop);

        struct pollfd sources[] = {
            {.fd = loop->termination, .events = POLLIN},
            room_in(log_of(loop)),
            room_in(job->report),
            room_in(loop->messages),
        };
        if (!hc_loop_has_outputs(loop) || poll(sources, G_N_ELEMENTS(sources), -1) < 0 ||
            sources[0].revents)
            return;
    }
}
