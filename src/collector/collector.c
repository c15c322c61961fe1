#include "collector/collector.h"

#include "collector/drain.h"
#include "collector/recorder.h"
#include "collector/usage.h"
#include "core/futex.h"
#include "profile/log_writer.h"
#include "views/report.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

enum {
    NS_A_MS = 1000000,
    FLUSH_MS = 250,
    SNAPSHOT_MS = 1000,
    POLL_MS = 10,    /* for what no descriptor will announce */
    READER_MS = 250, /* the most that a slow reader of each output may hold up the first process */

    /* A child that has been spawned is unknown to us until it has loaded the library. */
    LINGER_FOR_CHILDREN_MS = 500,
    LINGER_IN_DOUBT_MS = 30, /* the first process could not say whether it had any */
};

struct collector {
    struct hc_collection *job;
    struct hc_symbols *symbols;
    struct hc_drain *drain;
    struct hc_recorder recorder;
    struct hc_log_writer *writer; /* NULL without a log, and once that is complete */
    struct hc_tree_state tree;
    int termination; /* a signalfd */
    bool terminated;

    /* Times since the start. */
    uint64_t now_ns;
    uint64_t last_seen_running_ns;
    uint64_t linger_until_ns;
    uint64_t next_flush_ns;
    uint64_t next_snapshot_ns;
    uint64_t samples_at_snapshot;
};

void hc_announce_collector(struct hc_channel *channel, enum hc_collector_state state)
{
    atomic_store(&channel->collector_pid, getpid());
    atomic_store(&channel->collector_state, state);
    hc_futex_wake_all(&channel->collector_state);
}

static uint64_t in_ms(const struct collector *collector, uint64_t milliseconds)
{
    return collector->now_ns + milliseconds * NS_A_MS;
}

static void catch_up(struct collector *collector)
{
    struct hc_recorder *recorder = &collector->recorder;

    collector->now_ns = hc_monotonic_ns() - collector->job->start_ns;
    if (collector->tree.running > 0)
        collector->last_seen_running_ns = collector->now_ns;
    hc_tree_notice_deaths(recorder->tree);
    hc_recorder_count_damage(recorder, hc_drain_take(collector->drain, hc_recorder_take, recorder));
    hc_tree_bury(recorder->tree);
    collector->tree = hc_tree_state(recorder->tree);
}

static void update_profile(struct collector *collector)
{
    /* The run ends with its last record or its last death, however long we take afterwards. */
    bool all_exited = collector->tree.first_exited && collector->tree.running == 0;

    hc_tree_poll_usage(collector->recorder.tree);
    hc_recorder_update_run(&collector->recorder, all_exited ? 0 : collector->last_seen_running_ns);
}

static void flush_log(struct collector *collector, enum hc_flush what)
{
    struct hc_profile *profile = collector->recorder.profile;

    if (what != HC_FLUSH_NEWS) {
        hc_heat_publish(&collector->recorder.heat, profile);
        collector->next_snapshot_ns = in_ms(collector, SNAPSHOT_MS);
        collector->samples_at_snapshot = profile->sampled.count;
    }
    if (collector->writer) {
        g_autoptr(GByteArray) bytes = g_byte_array_new();

        hc_log_writer_flush(collector->writer, what, bytes);
        hc_output_write(collector->job->log, bytes->data, bytes->len);
    }
    hc_profile_compact(profile);
    collector->next_flush_ns = in_ms(collector, FLUSH_MS);
}

static void flush_if_due(struct collector *collector)
{
    const struct hc_profile *profile = collector->recorder.profile;
    bool first_news = collector->next_flush_ns == 0;

    /* The log opens with the first process's command and settings. */
    if (first_news && !collector->recorder.first_process && collector->now_ns < FLUSH_MS * NS_A_MS)
        return;
    if (collector->now_ns < collector->next_flush_ns)
        return;
    update_profile(collector);
    flush_log(collector, collector->now_ns >= collector->next_snapshot_ns &&
                                 profile->sampled.count != collector->samples_at_snapshot
                             ? HC_FLUSH_SNAPSHOT
                             : HC_FLUSH_NEWS);
}

static void wait_for_news(struct collector *collector)
{
    struct hc_output *log = collector->job->log;
    struct pollfd sources[] = {
        {.fd = collector->termination, .events = POLLIN},
        {.fd = hc_drain_descriptor(collector->drain), .events = POLLIN},
        {.fd = hc_tree_descriptor(collector->recorder.tree), .events = POLLIN},
        {.fd = hc_output_is_behind(log) ? hc_output_descriptor(log) : -1, .events = POLLOUT},
    };
    bool must_poll = collector->tree.polled > 0 || collector->tree.running == 0;

    poll(sources, G_N_ELEMENTS(sources), must_poll ? POLL_MS : FLUSH_MS);
    collector->terminated = sources[0].revents != 0;
}

/* Closes an output that will get no more, once it has been read or never will be. */
static void close_when_sent(struct hc_output **output, int wait_ms)
{
    if (hc_output_send(*output, wait_ms) || hc_output_is_abandoned(*output))
        hc_output_close(g_steal_pointer(output));
}

static void work_until(struct collector *collector, bool (*done)(struct collector *collector))
{
    for (catch_up(collector); !done(collector) && !collector->terminated; catch_up(collector)) {
        flush_if_due(collector);
        hc_output_send(collector->job->log, 0);
        hc_output_send(hc_output_stderr(), 0);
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

static bool doubt_is_over(struct collector *collector)
{
    return collector->now_ns >= collector->linger_until_ns || others_live(collector);
}

static bool run_is_over(struct collector *collector)
{
    if (collector->now_ns < collector->linger_until_ns || others_live(collector))
        return false;

    /* One may have come and gone, or execed a program that is yet to attach, since we looked. */
    catch_up(collector);
    return !others_live(collector);
}

static void hear_from_supervisor(struct collector *collector)
{
    const struct hc_supervisor *supervisor = collector->job->supervisor;
    struct rusage usage;

    /* It stops when the command does, and misses a SIGCONT that is sent to the command alone. */
    if (getppid() == supervisor->pid)
        kill(supervisor->pid, SIGCONT);
    if (recv(supervisor->socket, &usage, sizeof usage, MSG_WAITALL) == sizeof usage)
        hc_tree_reap_first(collector->recorder.tree, &usage);
}

static void see_first_process_out(struct collector *collector)
{
    const struct hc_supervisor *supervisor = collector->job->supervisor;

    work_until(collector, first_has_ended);
    update_profile(collector);
    if (supervisor && collector->tree.first_died)
        hear_from_supervisor(collector);
    if (collector->tree.first_left_children) {
        collector->linger_until_ns = in_ms(collector, LINGER_FOR_CHILDREN_MS);
    } else if (!collector->tree.first_exited) {
        collector->linger_until_ns = in_ms(collector, LINGER_IN_DOUBT_MS);
        work_until(collector, doubt_is_over);
    }
    hc_recorder_assume_first(&collector->recorder, supervisor ? supervisor->command : "");
}

static void finish_log(struct collector *collector)
{
    update_profile(collector);
    collector->recorder.profile->run.ended = true;
    flush_log(collector, HC_FLUSH_FINAL);
    g_clear_pointer(&collector->writer, hc_log_writer_free);
    close_when_sent(&collector->job->log, READER_MS);
}

/* Returns false if the output has failed. */
static bool print_report_to(struct hc_output *output, const struct hc_profile *profile)
{
    int fd = hc_output_descriptor(output);
    g_autofree char *text = NULL;
    size_t size = 0;

    /* The view must see a terminal to fit the text to it. */
    FILE *stream =
        isatty(fd) ? fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "w") : open_memstream(&text, &size);
    if (!stream)
        return false;
    hc_report_print(profile, (size_t)profile->settings[HC_TOP], stream);
    fclose(stream);
    hc_output_write(output, text, size);
    return !hc_output_send(output, READER_MS) || hc_output_descriptor(output) >= 0;
}

static void print_report(struct collector *collector)
{
    struct hc_profile *profile = collector->recorder.profile;
    struct hc_output *report = collector->job->report;
    bool ended = profile->run.ended;

    if (profile->settings[HC_TOP] == 0)
        return;
    profile->run.ended = true; /* what lives on has not been cut short */
    if (!report || !print_report_to(report, profile))
        print_report_to(hc_output_stderr(), profile);
    profile->run.ended = ended;
    if (collector->writer && collector->tree.running > 0)
        hc_say("the log goes on until the processes that are still running have ended");
}

static void release_waiters(const struct hc_collection *job, enum hc_farewell farewell)
{
    char byte = farewell;

    hc_announce_collector(job->channel.shared, HC_COLLECTOR_REPORTED);
    if (job->supervisor)
        send(job->supervisor->socket, &byte, 1, MSG_NOSIGNAL);
}

static void serve(struct collector *collector)
{
    struct hc_collection *job = collector->job;
    struct hc_output *messages = hc_output_stderr();

    see_first_process_out(collector);
    if (collector->terminated || run_is_over(collector)) {
        finish_log(collector);
    } else {
        update_profile(collector);
        flush_log(collector, HC_FLUSH_SNAPSHOT);
    }
    print_report(collector);
    close_when_sent(&job->report, 0);
    close_when_sent(&messages, 0);
    release_waiters(job,
                    job->log || job->report || messages ? HC_COLLECTOR_GOES_ON : HC_COLLECTOR_ENDS);

    /* Nobody is waiting any more, so slow readers may take their time. */
    while (job->report || messages) {
        close_when_sent(&job->report, FLUSH_MS);
        close_when_sent(&messages, FLUSH_MS);
    }
    if (collector->writer) {
        work_until(collector, run_is_over);
        finish_log(collector);
    }
    while (job->log)
        close_when_sent(&job->log, FLUSH_MS);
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

static void take_supervisors_word(struct hc_recorder *recorder,
                                  const struct hc_supervisor *supervisor)
{
    hc_recorder_adopt_settings(recorder, 0, supervisor->settings);
    if (!supervisor->not_preloaded)
        return;
    hc_recorder_assume_first(recorder, supervisor->command);
    hc_profile_note(recorder->profile, HC_KEY_NOT_PRELOADED, supervisor->not_preloaded)->count++;
}

static void profile_tree(struct collector *collector)
{
    struct hc_collection *job = collector->job;
    sigset_t termination;

    sigemptyset(&termination);
    sigaddset(&termination, SIGTERM);
    collector->termination = signalfd(-1, &termination, SFD_CLOEXEC);
    hc_recorder_init(&collector->recorder, job->channel.shared, job->first_pid, job->start_ns);
    collector->tree = hc_tree_state(collector->recorder.tree);
    if (job->supervisor)
        take_supervisors_word(&collector->recorder, job->supervisor);
    if (job->log)
        collector->writer = hc_log_writer_new(collector->recorder.profile);
    serve(collector);
    hc_drain_stop(collector->drain);
    hc_recorder_clear(&collector->recorder);
}

int hc_collect(struct hc_collection *job)
{
    struct collector collector = {.job = job, .symbols = hc_symbols_new()};

    raise_descriptor_limit();
    if (chdir("/") == 0)
        collector.drain = hc_drain_start(job->channel.shared, collector.symbols);
    if (collector.drain) {
        profile_tree(&collector);
    } else {
        hc_say("cannot start the collector: %s", g_strerror(errno));
        hc_output_close(job->log);
        hc_output_close(job->report);
        release_waiters(job, HC_COLLECTOR_ENDS);
    }
    hc_symbols_free(collector.symbols);
    hc_channel_detach(&job->channel);
    return collector.drain ? EXIT_SUCCESS : EXIT_FAILURE;
}
