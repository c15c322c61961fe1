#include "collector/collector.h"

#include "collector/attachment.h"
#include "collector/run_end.h"
#include "collector/system/stall.h"

#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/signalfd.h>

enum { STACK_BYTES = 8 << 20 }; /* libdw keeps large tables on the stack */
enum { LEAST_BYTES_MAPPED = 32 << 10 };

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

static void watch_fetches(struct hc_loop *loop)
{
    const struct hc_collection *job = loop->job;

    /* A fetch forks, and its child must not count among the channel's users. */
    madvise(job->channel.shared, sizeof *job->channel.shared, MADV_DONTFORK);
    loop->fetch_watch = (struct hc_fetch_watch){
        .notes = &loop->recorder.window.notes,
        .drain = loop->drain,
        .messages = &loop->messages,
        .first_pid = job->first_pid,
        .is_supervised = job->supervisor != NULL,
    };
    hc_fetch_watch_start(&loop->fetch_watch, loop->symbols);
}

static void stop_sampling_from_outside(struct hc_loop *loop)
{
    if (loop->exec_watch)
        loop->perf = NULL;
    g_clear_pointer(&loop->exec_watch, hc_exec_watch_stop);
    g_clear_pointer(&loop->perf, hc_perf_source_free);
}

static void *profile_tree(void *context)
{
    struct hc_loop *loop = context;
    struct hc_collection *job = loop->job;

    hc_sinks_init(&loop->sinks, job->logs, job->channel.shared->token);
    hc_recorder_init(&loop->recorder, loop->sinks.totals->catalog, loop->symbols, job->start_ns);
    hc_channel_source_init(&loop->source, &loop->recorder, job->channel.shared, job->first_pid);
    loop->tree = hc_tree_state(loop->source.tree);
    if (job->supervisor)
        record_what_supervisor_knows(&loop->source, job->supervisor);
    if (job->attach_with)
        hc_announce_collector(job->channel.shared, HC_COLLECTOR_RUNNING);
    watch_fetches(loop);
    hc_follow_run(loop);
    stop_sampling_from_outside(loop);
    g_clear_pointer(&loop->drain, hc_drain_stop);
    hc_channel_source_clear(&loop->source);
    hc_recorder_clear(&loop->recorder);
    hc_sinks_clear(&loop->sinks);
    eventfd_write(loop->finished, 1);
    return NULL;
}

static int watch_for_termination(const struct hc_collection *job)
{
    struct sigaction hangup;
    sigset_t termination;

    sigemptyset(&termination);
    sigaddset(&termination, SIGTERM);
    if (job->attach_with)
        sigaddset(&termination, SIGINT);
    if (job->attach_with && sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&termination, SIGHUP);
    return signalfd(-1, &termination, SFD_CLOEXEC);
}

/* The profiling thread heeds SIGTERM itself, unless it is stuck in a call. */
static void exit_if_terminated_in_vain(const struct hc_loop *loop)
{
    struct pollfd sources[] = {
        {.fd = loop->finished, .events = POLLIN},
        {.fd = loop->termination, .events = POLLIN},
    };

    if (loop->finished >= 0 && poll(sources, G_N_ELEMENTS(sources), -1) > 0 &&
        !hc_wait_unless_stalled(loop->finished, getpid()))
        _exit(EXIT_FAILURE);
}

/* Returns an errno value. The main thread's stack limit was set for the target, and may be tiny. */
static int profile_on_own_stack(struct hc_loop *loop)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);

    int error = pthread_create(&thread, &attributes, profile_tree, loop);
    pthread_attr_destroy(&attributes);
    if (error)
        return error;
    exit_if_terminated_in_vain(loop);
    return pthread_join(thread, NULL);
}

/* Returns false after saying why. Without a drain, errno has the cause. */
static bool profile(struct hc_loop *loop)
{
    const struct hc_collection *job = loop->job;

    if (loop->drain && job->supervisor)
        loop->exec_watch =
            hc_exec_watch_start(&job->channel, loop->symbols, job->supervisor->settings,
                                job->supervisor->not_preloaded != NULL);
    if (loop->drain && job->attach_with) {
        loop->perf = hc_attachment_begin(job->channel.shared, loop->symbols, job->first_pid,
                                         job->attach_with);
        if (!loop->perf)
            return false;
    }

    int error = loop->drain ? profile_on_own_stack(loop) : errno;
    if (error)
        hc_say("cannot start the collector: %s", g_strerror(error));
    return !error;
}

int hc_collect(struct hc_collection *job)
{
    struct hc_loop loop = {
        .job = job,
        .symbols = hc_symbols_new(),
        .termination = watch_for_termination(job),
        .finished = eventfd(0, EFD_CLOEXEC),
        .messages = hc_output_stderr(),
        .pauses = {&job->channel.shared->control, .tree_was_paused = job->duration.awaits_resume},
    };

    /* Left alone, malloc comes to put passing buffers in the heap, which they scatter. */
    mallopt(M_MMAP_THRESHOLD, LEAST_BYTES_MAPPED);
    /* The heap of a further thread would grow by a system call for each page. */
    mallopt(M_ARENA_MAX, 1);
    raise_descriptor_limit();
    if (chdir("/") == 0)
        loop.drain = hc_drain_start(job->channel.shared, loop.symbols);

    bool has_failed = !profile(&loop);
    if (has_failed) {
        hc_log_files_close(g_steal_pointer(&job->logs));
        hc_output_close(g_steal_pointer(&job->report));
        hc_collection_release_waiters(job, HC_COLLECTOR_ENDS);
    }
    stop_sampling_from_outside(&loop);
    g_clear_pointer(&loop.drain, hc_drain_stop);
    hc_symbols_free(loop.symbols);
    hc_channel_detach(&job->channel);
    if (has_failed)
        return EXIT_FAILURE;
    hc_loop_wait_for_readers(&loop);
    if (job->supervisor && loop.time_is_up && !loop.tree.first_died) {
        malloc_trim(0);
        hc_supervisor_outwait(job->supervisor, job->first_pid, loop.termination);
    }
    return EXIT_SUCCESS;
}
