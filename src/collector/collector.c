#include "collector/collector.h"

#include "base/futex.h"
#include "collector/fetch_watch.h"
#include "collector/sinks/exit_report.h"
#include "collector/sinks/sinks.h"
#include "collector/sources/channel_source.h"
#include "collector/sources/drain.h"
#include "collector/sources/pauses.h"
#include "collector/system/clock.h"
#include "collector/system/procfs.h"
#include "collector/system/stall.h"

#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/signalfd.h>

enum {
    FLUSH_MS = 250,
    SNAPSHOT_MS = 1000,
    POLL_MS = 10, /* for what no descriptor will announce */

    /* A child that has been spawned is unknown to us until it has loaded the library. */
    LINGER_FOR_CHILDREN_MS = 500,
    LINGER_IN_DOUBT_MS = 30, /* the first process could not say whether it had any */
    GRACE_MS = 50,           /* for processes that end along with the first */

    RECORDS_BETWEEN_CHECKS = 1024,
    RECORDS_BETWEEN_TRIMS = 4096,

    STACK_BYTES = 8 << 20, /* libdw keeps large tables on the stack */
};

struct collector {
    struct hc_collection *job;
    struct hc_symbols *symbols;
    struct hc_drain *drain;
    struct hc_recorder recorder;
    struct hc_channel_source source;
    struct hc_pauses pauses;
    struct hc_fetch_watch fetch_watch;
    struct hc_sinks sinks;
    struct hc_tree_state tree;
    int termination; /* a signalfd */
    bool terminated;
    bool time_is_up;
    int finished;               /* an eventfd, for the main thread */
    struct hc_output *messages; /* stderr, until it is closed */
    bool outlived;              /* some process was still running when the report fell due */
    bool reported;
    bool has_ended; /* the last window has been closed */

    /* Times since the start. */
    uint64_t now_ns;
    uint64_t last_seen_running_ns;
    uint64_t linger_until_ns;
    uint64_t grace_until_ns;
    uint64_t next_flush_ns;
    uint64_t next_snapshot_ns;

    uint64_t samples_at_snapshot;
    uint64_t records;
    uint64_t records_at_trim;
};

void hc_announce_collector(struct hc_channel *channel, enum hc_collector_state state)
{
    atomic_store(&channel->collector_pid, getpid());
    atomic_store(&channel->collector_state, state);
    hc_futex_wake_all(&channel->collector_state);
}

void hc_collection_schedule(struct hc_collection *job, const double settings[HC_NUMERIC_SETTINGS])
{
    job->duration = hc_duration_of(settings);
    if (settings[HC_PAUSED] != 0)
        hc_order_post(&job->channel.shared->control, NULL, HC_PAUSED, 1);
}

static uint64_t in_ms(const struct collector *collector, uint64_t milliseconds)
{
    return collector->now_ns + milliseconds * HC_NS_A_MS;
}

static struct hc_output *log_of(const struct collector *collector)
{
    return hc_log_files_output(collector->job->logs);
}

/* What the processes use after the duration is no part of the profile. */
static void poll_usage(struct collector *collector)
{
    if (!collector->time_is_up)
        hc_tree_poll_usage(collector->source.tree);
}

static void update_window(struct collector *collector)
{
    /* The run ends with its last record or its last death, however long we take afterwards. */
    bool all_exited = collector->tree.first_exited && collector->tree.running == 0;

    poll_usage(collector);
    hc_channel_source_update_window(&collector->source,
                                    all_exited ? 0 : collector->last_seen_running_ns);
}

static void close_window(struct collector *collector, bool with_charges)
{
    struct hc_recorder *recorder = &collector->recorder;

    if (with_charges) {
        collector->next_snapshot_ns = in_ms(collector, SNAPSHOT_MS);
        collector->samples_at_snapshot = recorder->sampled.count;
    }
    hc_pauses_note(&collector->pauses, &recorder->window);
    hc_sinks_take(&collector->sinks, &recorder->window, &recorder->heat, with_charges);
}

/* The open window must be empty: what only it holds would pass for alive. */
static void sweep_if_due(struct collector *collector)
{
    /* With the first process, its functions end; but the report is about to list them. */
    bool report_is_near =
        (collector->tree.first_exited || collector->tree.first_died) && !collector->reported;

    if (report_is_near || !hc_sinks_want_sweep(&collector->sinks))
        return;

    struct hc_sweep *sweep = hc_sweep_begin(collector->recorder.catalog);
    hc_recorder_keep(&collector->recorder, sweep);
    hc_channel_source_keep(&collector->source, sweep);
    hc_sinks_sweep(&collector->sinks, sweep);
    hc_recorder_sweep(&collector->recorder, sweep);
    hc_sinks_finish_sweep(&collector->sinks, sweep);
}

static void take_record(const struct hc_record *record, struct hc_binary *binary, void *context)
{
    struct collector *collector = context;
    struct hc_recorder *recorder = &collector->recorder;

    hc_channel_source_take(&collector->source, record, binary);
    if (++collector->records % RECORDS_BETWEEN_CHECKS == 0 &&
        hc_sinks_want_window(&collector->sinks, &recorder->window)) {
        poll_usage(collector);
        hc_channel_source_update_window(&collector->source, 0);
        close_window(collector, false);
        sweep_if_due(collector);
    }
}

static void end_profile_if_due(struct collector *collector)
{
    struct hc_collection *job = collector->job;
    struct hc_control *control = &job->channel.shared->control;
    uint64_t resume_ns = control->first_resume_ns;

    /* A process that resumes itself is known by its samples. */
    hc_duration_look(&job->duration, collector->now_ns,
                     resume_ns != 0 || collector->recorder.sampled.count > 0,
                     resume_ns - job->start_ns);
    if (collector->now_ns < hc_duration_end_ns(&job->duration))
        return;
    control->profile_has_ended = true;
    hc_order_post(control, NULL, HC_PAUSED, 0); /* a VM may still want its triggers */
    poll_usage(collector);
    collector->time_is_up = true;
}

static bool must_stop(const struct collector *collector)
{
    return collector->terminated || collector->time_is_up;
}

static void catch_up(struct collector *collector)
{
    struct hc_recorder *recorder = &collector->recorder;

    if (collector->time_is_up)
        return;
    collector->now_ns = hc_monotonic_ns() - collector->job->start_ns;
    end_profile_if_due(collector);
    if (collector->tree.running > 0)
        collector->last_seen_running_ns = collector->now_ns;
    hc_tree_notice_deaths(collector->source.tree);
    hc_recorder_count_damage(recorder, hc_drain_take(collector->drain, take_record, collector));
    hc_tree_bury(collector->source.tree);
    collector->tree = hc_tree_state(collector->source.tree);
}

static void flush_if_due(struct collector *collector)
{
    /* The log opens with the first process's command and settings. */
    if (collector->next_flush_ns == 0 && !collector->recorder.first_process &&
        collector->now_ns < FLUSH_MS * HC_NS_A_MS)
        return;
    if (collector->now_ns < collector->next_flush_ns)
        return;

    update_window(collector);
    close_window(collector,
                 collector->now_ns >= collector->next_snapshot_ns &&
                     collector->recorder.sampled.count != collector->samples_at_snapshot);
    hc_symbols_drop_idle(collector->symbols);
    sweep_if_due(collector);
    collector->next_flush_ns = CLAMP(hc_log_files_due_ns(collector->job->logs), in_ms(collector, 1),
                                     in_ms(collector, FLUSH_MS));
    /* A burst leaves free memory in the middle of the heap, which malloc would keep for ever. */
    if (collector->records - collector->records_at_trim >= RECORDS_BETWEEN_TRIMS) {
        malloc_trim(0);
        collector->records_at_trim = collector->records;
    }
}

static int ms_to_next_task(const struct collector *collector)
{
    uint64_t now_ns = hc_monotonic_ns() - collector->job->start_ns;
    uint64_t flush_ns = collector->next_flush_ns ?: now_ns + FLUSH_MS * HC_NS_A_MS;
    uint64_t due_ns = MIN(flush_ns, hc_duration_end_ns(&collector->job->duration));

    return (int)((due_ns - MIN(now_ns, due_ns) + HC_NS_A_MS - 1) / HC_NS_A_MS);
}

static struct pollfd room_in(const struct hc_output *output)
{
    return (struct pollfd){.fd = hc_output_is_behind(output) ? hc_output_descriptor(output) : -1,
                           .events = POLLOUT};
}

static void wait_for_news(struct collector *collector)
{
    struct pollfd sources[] = {
        {.fd = collector->termination, .events = POLLIN},
        {.fd = hc_viewers_descriptor(collector->sinks.viewers), .events = POLLIN},
        {.fd = hc_drain_descriptor(collector->drain), .events = POLLIN},
        {.fd = hc_tree_descriptor(collector->source.tree), .events = POLLIN},
        room_in(log_of(collector)),
    };
    bool must_poll = collector->tree.polled > 0 || collector->tree.running == 0 ||
                     collector->now_ns < collector->grace_until_ns;

    poll(sources, G_N_ELEMENTS(sources),
         MIN(must_poll ? POLL_MS : FLUSH_MS, ms_to_next_task(collector)));
    collector->terminated = sources[0].revents != 0;
    if (sources[1].revents)
        hc_viewers_serve(collector->sinks.viewers);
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

static void close_log_when_sent(struct collector *collector, int wait_ms)
{
    if (is_done_with(log_of(collector), wait_ms))
        hc_log_files_close(g_steal_pointer(&collector->job->logs));
}

static void send_text(struct collector *collector)
{
    hc_output_send(collector->messages, 0);
    if (!collector->reported)
        return;
    close_when_sent(&collector->job->report);
    close_when_sent(&collector->messages);
}

static void work_until(struct collector *collector, bool (*done)(struct collector *collector))
{
    for (catch_up(collector); !done(collector) && !must_stop(collector); catch_up(collector)) {
        flush_if_due(collector);
        hc_output_send(log_of(collector), 0);
        send_text(collector);
        wait_for_news(collector);
    }
}

static bool first_has_ended(struct collector *collector)
{
    return collector->tree.first_died ||
           (collector->tree.first_exited && !collector->job->supervisor);
}

static bool others_live(const struct collector *collector)
{
    /* The first process is still attached while it waits for the report. */
    int ours = collector->tree.first_exited && !collector->tree.first_died ? 2 : 1;

    return collector->tree.running > 0 || hc_channel_users(&collector->job->channel) > ours;
}

static bool may_get_newcomers(const struct collector *collector)
{
    const struct hc_collection *job = collector->job;

    return collector->now_ns < collector->linger_until_ns &&
           hc_may_have_young_child(job->first_pid, LINGER_FOR_CHILDREN_MS,
                                   job->supervisor ? job->supervisor->pid : -1);
}

static bool run_is_over(struct collector *collector)
{
    if (others_live(collector) || may_get_newcomers(collector))
        return false;

    /* One may have come and gone, or execed a program that is yet to attach, since we looked. */
    catch_up(collector);
    return !others_live(collector);
}

/* Whoever waits for us is then told either of a whole log, or of processes that live on. */
static bool survivors_are_known(struct collector *collector)
{
    collector->outlived = !run_is_over(collector);
    return !collector->outlived ||
           (collector->now_ns >= collector->grace_until_ns && others_live(collector));
}

static void work_until_report_is_due(struct collector *collector)
{
    const struct hc_supervisor *supervisor = collector->job->supervisor;
    struct rusage usage;

    work_until(collector, first_has_ended);
    update_window(collector);
    if (supervisor && collector->tree.first_died && hc_supervisor_receive_usage(supervisor, &usage))
        hc_tree_reap_first(collector->source.tree, &usage);
    if (collector->tree.first_left_children)
        collector->linger_until_ns = in_ms(collector, LINGER_FOR_CHILDREN_MS);
    else if (!collector->tree.first_exited)
        collector->linger_until_ns = in_ms(collector, LINGER_IN_DOUBT_MS);
    collector->grace_until_ns = in_ms(collector, GRACE_MS);
    work_until(collector, survivors_are_known);
    hc_channel_source_assume_first(&collector->source, supervisor ? supervisor->command : "");
}

static void finish_log(struct collector *collector)
{
    update_window(collector);
    collector->has_ended = collector->recorder.window.ended = true;
    close_window(collector, true);
    close_log_when_sent(collector, HC_READER_MS);
}

static enum hc_survivors survivors_of(const struct collector *collector)
{
    if (!collector->outlived || collector->time_is_up)
        return HC_NO_SURVIVORS;
    return hc_output_descriptor(log_of(collector)) >= 0 ? HC_SURVIVORS_LOGGED
                                                        : HC_SURVIVORS_UNLOGGED;
}

static void release_waiters(const struct hc_collection *job, enum hc_farewell farewell)
{
    hc_announce_collector(job->channel.shared, HC_COLLECTOR_REPORTED);
    if (job->supervisor)
        hc_supervisor_say_farewell(job->supervisor, farewell);
}

static bool has_outputs(const struct collector *collector)
{
    return collector->job->logs || collector->job->report || collector->messages;
}

static void serve(struct collector *collector)
{
    work_until_report_is_due(collector);
    if (must_stop(collector) || !collector->outlived) {
        finish_log(collector);
    } else {
        update_window(collector);
        close_window(collector, true);
    }
    hc_print_exit_report(collector->sinks.totals, survivors_of(collector), collector->job->report);
    collector->reported = true;
    send_text(collector);
    release_waiters(collector->job,
                    has_outputs(collector) ? HC_COLLECTOR_GOES_ON : HC_COLLECTOR_ENDS);
    if (!collector->has_ended && collector->job->logs) {
        work_until(collector, run_is_over);
        finish_log(collector);
    }
}

/* Nobody waits for us any more, so a reader may pause for as long as its pipe stays open. */
static void wait_for_readers(struct collector *collector)
{
    struct hc_collection *job = collector->job;

    for (;;) {
        close_log_when_sent(collector, 0);
        send_text(collector);

        struct pollfd sources[] = {
            {.fd = collector->termination, .events = POLLIN},
            room_in(log_of(collector)),
            room_in(job->report),
            room_in(collector->messages),
        };
        if (!has_outputs(collector) || poll(sources, G_N_ELEMENTS(sources), -1) < 0 ||
            sources[0].revents)
            return;
    }
}

/* Each process takes a descriptor, and so does each file that it loads. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static void record_what_supervisor_knows(struct hc_channel_source *source,
                                         const struct hc_supervisor *supervisor)
{
    hc_recorder_adopt_settings(source->recorder, 0, supervisor->settings);
    if (!supervisor->not_preloaded)
        return;
    hc_channel_source_assume_first(source, supervisor->command);
    hc_notes_add(&source->recorder->window.notes, HC_KEY_NOT_PRELOADED, supervisor->not_preloaded,
                 1);
}

static void watch_fetches(struct collector *collector)
{
    const struct hc_collection *job = collector->job;

    /* A fetch forks, and its child must not count among the channel's users. */
    madvise(job->channel.shared, sizeof *job->channel.shared, MADV_DONTFORK);
    collector->fetch_watch = (struct hc_fetch_watch){
        .notes = &collector->recorder.window.notes,
        .drain = collector->drain,
        .messages = &collector->messages,
        .first_pid = job->first_pid,
        .is_supervised = job->supervisor != NULL,
    };
    hc_fetch_watch_start(&collector->fetch_watch, collector->symbols);
}

static void *profile_tree(void *context)
{
    struct collector *collector = context;
    struct hc_collection *job = collector->job;

    hc_sinks_init(&collector->sinks, job->logs, job->channel.shared->token);
    hc_recorder_init(&collector->recorder, collector->sinks.totals->catalog, collector->symbols,
                     job->start_ns);
    hc_channel_source_init(&collector->source, &collector->recorder, job->channel.shared,
                           job->first_pid);
    collector->tree = hc_tree_state(collector->source.tree);
    if (job->supervisor)
        record_what_supervisor_knows(&collector->source, job->supervisor);
    watch_fetches(collector);
    serve(collector);
    g_clear_pointer(&collector->drain, hc_drain_stop);
    hc_channel_source_clear(&collector->source);
    hc_recorder_clear(&collector->recorder);
    hc_sinks_clear(&collector->sinks);
    eventfd_write(collector->finished, 1);
    return NULL;
}

static int watch_for_termination(void)
{
    sigset_t termination;

    sigemptyset(&termination);
    sigaddset(&termination, SIGTERM);
    return signalfd(-1, &termination, SFD_CLOEXEC);
}

/* The profiling thread heeds SIGTERM itself, unless it is stuck in a call. */
static void exit_if_terminated_in_vain(const struct collector *collector)
{
    struct pollfd sources[] = {
        {.fd = collector->finished, .events = POLLIN},
        {.fd = collector->termination, .events = POLLIN},
    };

    if (collector->finished >= 0 && poll(sources, G_N_ELEMENTS(sources), -1) > 0 &&
        !hc_wait_unless_stalled(collector->finished, getpid()))
        _exit(EXIT_FAILURE);
}

/* Returns an errno value. The main thread's stack limit was set for the target, and may be tiny. */
static int profile_on_own_stack(struct collector *collector)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);

    int error = pthread_create(&thread, &attributes, profile_tree, collector);
    pthread_attr_destroy(&attributes);
    if (error)
        return error;
    exit_if_terminated_in_vain(collector);
    return pthread_join(thread, NULL);
}

int hc_collect(struct hc_collection *job)
{
    struct collector collector = {
        .job = job,
        .symbols = hc_symbols_new(),
        .termination = watch_for_termination(),
        .finished = eventfd(0, EFD_CLOEXEC),
        .messages = hc_output_stderr(),
        .pauses = {&job->channel.shared->control, .tree_was_paused = job->duration.awaits_resume},
    };

    raise_descriptor_limit();
    if (chdir("/") == 0)
        collector.drain = hc_drain_start(job->channel.shared, collector.symbols);

    int error = collector.drain ? profile_on_own_stack(&collector) : errno;
    if (error) {
        hc_say("cannot start the collector: %s", g_strerror(error));
        hc_log_files_close(g_steal_pointer(&job->logs));
        hc_output_close(g_steal_pointer(&job->report));
        release_waiters(job, HC_COLLECTOR_ENDS);
    }
    g_clear_pointer(&collector.drain, hc_drain_stop);
    hc_symbols_free(collector.symbols);
    hc_channel_detach(&job->channel);
    if (error)
        return EXIT_FAILURE;
    wait_for_readers(&collector);
    if (job->supervisor && collector.time_is_up && !collector.tree.first_died) {
        malloc_trim(0);
        hc_supervisor_outwait(job->supervisor, job->first_pid, collector.termination);
    }
    return EXIT_SUCCESS;
}
