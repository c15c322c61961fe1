#include "target/session/session.h"

#include "base/futex.h"
#include "base/pages.h"
#include "target/base/sender.h"
#include "target/common/messages.h"
#include "target/common/next.h"
#include "target/common/waiting.h"
#include "target/session/spawn.h"
#include "target/threads/freeze.h"
#include "target/threads/registry.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* A collector that is stopped or dead has no heartbeat, and holds the host up only so long. */
enum { SILENCE_ALLOWED_MS = 500, LONGEST_WAIT_MS = 10000, INTERRUPTED_WAIT_MS = 1500 };

/* In place of an address: the tree has no collector, and has been told why. */
static const char NO_CHANNEL[] = "none";

static struct hc_channel_handle channel;
static struct hc_channel_handle panel_only; /* where there is no collector */
HC_LARGE static char command[1024];
static size_t name_bytes;
static bool pid_is_foreign;
static bool is_watched; /* for its waits */

static uint64_t nanoseconds_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

struct hc_cpu_usage hc_session_cpu_usage(void)
{
    struct rusage own = {0};
    struct rusage children = {0};

    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &children);
    return (struct hc_cpu_usage){nanoseconds_of(own.ru_utime), nanoseconds_of(own.ru_stime),
                                 nanoseconds_of(children.ru_utime),
                                 nanoseconds_of(children.ru_stime), own.ru_minflt + own.ru_majflt};
}

/* A pid from another namespace could be taken for one of this namespace's. */
static void claim_panel(struct hc_channel *shared)
{
    struct hc_control *control = &shared->control;

    hc_own_ledger_use_control(control, pid_is_foreign ? NULL : hc_panel_claim(control, hc_own_pid));
}

void hc_session_offer_control(void)
{
    if (channel.shared || panel_only.shared || hc_channel_create(&panel_only) != 0)
        return;
    hc_own_ledger_lock();
    claim_panel(panel_only.shared);
    hc_own_ledger_unlock();
}

const struct hc_channel *hc_session_shared_memory(void)
{
    return channel.shared ? channel.shared : panel_only.shared;
}

void hc_session_describe_process(struct hc_process_record *record)
{
    *record = (struct hc_process_record){
        .head.type = HC_RECORD_PROCESS,
        .pid = hc_own_pid,
        .parent_pid = getppid(),
        .name_bytes = name_bytes,
        .usage = hc_session_cpu_usage(),
    };
    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        record->settings[id] = hc_own_ledger_setting(id);
}

const char *hc_session_command(void)
{
    return command;
}

/*
 * Yama's scope 1 lets only ancestors read a process, and whoever it names. The name outlasts an
 * exec, but no child inherits it. A kernel without Yama refuses the call, and needs none.
 */
static void admit_collector(void)
{
    int saved_errno = errno;

    if (is_watched)
        hc_next()->prctl(PR_SET_PTRACER, (unsigned long)channel.shared->collector_pid, 0, 0, 0);
    errno = saved_errno;
}

static void send_process(uint32_t forked_from)
{
    struct hc_process_record record;

    hc_session_describe_process(&record);
    record.forked_from = forked_from;
    /* A parent in another pid namespace reads as 0. */
    pid_is_foreign |=
        (forked_from && record.parent_pid == 0) || hc_channel_is_from_outside(&channel);
    record.pid_is_foreign = pid_is_foreign;
    record.pid_namespace = pid_is_foreign ? hc_own_pid_namespace() : 0;
    claim_panel(channel.shared);
    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        record.settings[id] = hc_own_ledger_setting(id);
    is_watched = record.settings[HC_WAITS] > 0 && !pid_is_foreign;
    admit_collector();
    hc_sender_connect(channel.shared, &record, command);
}

/* A child of vfork() can be the first of a new pid namespace, where its parent reads as 0. */
void hc_session_list_exec(pid_t pid)
{
    int saved_errno = errno;

    if (channel.shared && !pid_is_foreign && getppid() != 0)
        hc_execs_add(&channel.shared->execs, pid, pid == getpid() ? getppid() : 0);
    errno = saved_errno;
}

void hc_session_unlist_exec(void)
{
    if (channel.shared && !pid_is_foreign)
        hc_execs_remove(&channel.shared->execs, getpid());
}

void hc_session_announce_exec(const char *path)
{
    if (!hc_sender_is_heard())
        return;
    if (getpid() != hc_own_pid) {
        /* A child of vfork(), whose next program may lack the library. */
        if (getppid() != 0)
            admit_collector();
        return;
    }

    struct hc_exec_record record = {.head.type = HC_RECORD_EXEC, .usage = hc_session_cpu_usage()};
    hc_send(&record.head, offsetof(struct hc_exec_record, path), path, strlen(path) + 1);
}

static bool has_children(void)
{
    siginfo_t unused;

    return syscall(SYS_waitid, P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT, NULL) == 0;
}

static uint64_t milliseconds(void)
{
    return hc_nanoseconds(CLOCK_MONOTONIC) / 1000000;
}

/* So that the report is out, and the log is whole, before the process is seen to end. */
static void wait_for_report(const struct hc_exit_record *exit_record, bool is_sent)
{
    struct hc_channel *shared = channel.shared;
    uint64_t heard = milliseconds();
    uint64_t deadline = heard + LONGEST_WAIT_MS;
    uint32_t heartbeat = shared->heartbeat;

    while (shared->collector_state != HC_COLLECTOR_REPORTED &&
           milliseconds() - heard < SILENCE_ALLOWED_MS && milliseconds() < deadline) {
        if (hc_pending_signals() & (hc_signal_bit(SIGINT) | hc_signal_bit(SIGTERM)))
            deadline = MIN(deadline, milliseconds() + INTERRUPTED_WAIT_MS);
        is_sent = is_sent || hc_send(&exit_record->head, sizeof *exit_record, NULL, 0);
        hc_channel_wake(shared);
        hc_futex_wait(&shared->collector_state, HC_COLLECTOR_RUNNING, HC_HEARTBEAT_MS);
        if (heartbeat != shared->heartbeat) {
            heartbeat = shared->heartbeat;
            heard = milliseconds();
        }
    }
}

static void wait_as_if_gone(const struct hc_exit_record *exit_record)
{
    hc_signal_set mask = hc_freeze_host();

    wait_for_report(exit_record, false);
    hc_unfreeze_host(mask);
    if (channel.shared->collector_state != HC_COLLECTOR_REPORTED && hc_channel_users(&channel) == 1)
        hc_say("the collector has died, so there is no report and the log stops early");
}

/* Async-signal-safe, as _exit() is. */
static void end_session(void)
{
    static _Atomic bool has_ended;

    if (!channel.shared || getpid() != hc_own_pid)
        return;

    bool is_first = !pid_is_foreign && channel.shared->first_pid == hc_own_pid;
    bool waits = is_first && channel.shared->first_waits_for_report;
    if (atomic_exchange(&has_ended, true)) {
        if (waits)
            wait_for_report(NULL, true);
        return;
    }
    hc_change_mask(SIG_BLOCK, hc_signal_bit(hc_clock_signal));
    hc_clocks_set_rate(0);
    hc_forget_logger();
    hc_thread_send_end();

    struct hc_exit_record exit_record = {.head.type = HC_RECORD_EXIT,
                                         .usage = hc_session_cpu_usage(),
                                         .has_children = is_first && has_children()};
    if (waits)
        wait_as_if_gone(&exit_record);
    else
        hc_send(&exit_record.head, sizeof exit_record, NULL, 0);
}

static void end_session_on_exit(int status, void *unused)
{
    (void)status, (void)unused;
    end_session();
}

HC_WRAPPER void _exit(int status)
{
    end_session();
    hc_next()->_exit(status);
    __builtin_unreachable();
}

HC_WRAPPER __typeof__(_Exit) _Exit __THROW __attribute__((alias("_exit")));

static void remember_command(char **arguments)
{
    char *only_name[] = {program_invocation_name, NULL};
    size_t length = 0;

    for (char **next = arguments ? arguments : only_name; *next && length < sizeof command;
         next++) {
        if (length > 0)
            command[length - 1] = ' ';

        size_t size = strnlen(*next, sizeof command - length - 1);
        memcpy(command + length, *next, size);
        if (length == 0)
            name_bytes = size;
        length += size + 1;
    }
}

static void start_collector(const struct hc_environment *environment)
{
    int error = hc_channel_create(&channel);

    if (error) {
        hc_say("no profile: cannot make shared memory: %s", strerror(-error));
        return;
    }
    channel.shared->first_pid = hc_own_pid;
    channel.shared->first_waits_for_report = true;
    if (environment->log)
        snprintf(channel.shared->log_setting, PATH_MAX, "%s", environment->log);
    if (!hc_spawn_collector(environment->library, &channel))
        hc_channel_detach(&channel);
}

/*
 * A descendant that is shut out of a live run stays silent: the report shows its time as unseen.
 * Returns false if the run had a duration, and is gone.
 */
static bool join(const struct hc_environment *environment)
{
    int error = -hc_channel_attach(&channel, environment->channel);

    if (error == ESRCH && hc_own_ledger_setting(HC_DURATION) > 0)
        return false;

    /* A run of its own would overwrite the finished one's log, which it has inherited too. */
    if ((error == ESRCH || error == EINVAL) && environment->wants_output &&
        strcmp(environment->channel, NO_CHANNEL) != 0) {
        hc_say("no profile: " HC_CHANNEL_VARIABLE
               " names a run that is over; unset it to begin another");
        hc_environment_publish_channel(NO_CHANNEL);
    }
    return true;
}

/* The pause that the environment asks for has ended with the profile. */
static void stay_out_of_ended_run(void)
{
    if (channel.shared)
        hc_channel_detach(&channel);
    hc_own_ledger_lock();
    hc_own_ledger_set(HC_PAUSED, 0);
    hc_own_ledger_unlock();
}

bool hc_session_begin(const struct hc_environment *environment, char **arguments)
{
    bool is_in_time = true;

    remember_command(arguments);
    if (environment->channel) {
        is_in_time = join(environment);
    } else if (environment->wants_output) {
        /* A parent may have built our environment by hand, or from the one that it started with. */
        if (!hc_channel_attach_to_ancestors(&channel, environment->log))
            start_collector(environment);
        hc_environment_publish_channel(channel.shared ? channel.address : NO_CHANNEL);
    }
    if (!is_in_time || (channel.shared && channel.shared->control.profile_has_ended)) {
        stay_out_of_ended_run();
        return false;
    }
    if (!channel.shared)
        return true;
    send_process(0);
    hc_session_unlist_exec();
    /* Registered before the loader's own, so it runs after every destructor. */
    on_exit(end_session_on_exit, NULL);
    at_quick_exit(end_session);
    return true;
}

void hc_session_after_fork(void)
{
    if (hc_sender_channel())
        send_process(hc_sender_process());
    else if (channel.shared || panel_only.shared)
        claim_panel(channel.shared ? channel.shared : panel_only.shared);
}
