#include "target/session/recording.h"

#include "target/base/recordings.h"
#include "target/base/sender.h"
#include "target/common/waiting.h"
#include "target/sampler/thread.h"
#include "target/session/session.h"
#include "target/session/spawn.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>

static const uint64_t SILENCE_ALLOWED_NS = 5000000000;

static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;
static struct hc_channel_handle channels[HC_MOST_RECORDINGS];
static int numbers[HC_MOST_RECORDINGS]; /* 0 for a slot that is free */
static int last_number;

static int slot_of(int number)
{
    for (int slot = 0; slot < HC_MOST_RECORDINGS; slot++)
        if (numbers[slot] == number)
            return slot;
    return -1;
}

static void introduce_process(int slot)
{
    struct hc_process_record record;

    hc_session_describe_process(&record);
    record.pid_is_foreign = hc_channel_is_from_outside(&channels[slot]);
    record.pid_namespace = record.pid_is_foreign ? hc_own_pid_namespace() : 0;
    hc_recording_connect(slot, channels[slot].shared, &record, hc_session_command());
}

static int start_collector(struct hc_channel_handle *channel, const char *log)
{
    Dl_info ourselves = {.dli_fname = ""};
    int error = hc_channel_create(channel);

    if (error)
        return error;
    channel->shared->first_pid = hc_own_pid;
    channel->shared->is_recording = true;
    memccpy(channel->shared->log_setting, log, '\0', PATH_MAX);
    dladdr(channels, &ourselves);
    if (hc_spawn_collector(ourselves.dli_fname, channel))
        return 0;
    hc_channel_detach(channel);
    return -ENOEXEC;
}

int hc_recording_begin(const char *log)
{
    if (strlen(log) >= PATH_MAX)
        return -ENAMETOOLONG;
    pthread_mutex_lock(&changing);

    int slot = slot_of(0);
    int result = slot < 0 ? -EBUSY : start_collector(&channels[slot], log);
    if (result == 0) {
        introduce_process(slot);
        hc_sender_repeat_notes();
        result = numbers[slot] = ++last_number;
    }
    pthread_mutex_unlock(&changing);
    return result;
}

static int wait_for_log(int slot)
{
    struct hc_channel *channel = channels[slot].shared;
    struct hc_exit_record end = {.head.type = HC_RECORD_EXIT, .usage = hc_session_cpu_usage()};
    uint64_t heard_ns = hc_nanoseconds(CLOCK_MONOTONIC);
    uint32_t heartbeat = channel->heartbeat;

    for (bool is_sent = false; channel->collector_state != HC_COLLECTOR_REPORTED;) {
        if (hc_nanoseconds(CLOCK_MONOTONIC) - heard_ns > SILENCE_ALLOWED_NS)
            return -ETIMEDOUT;
        is_sent = is_sent || hc_recording_send_last(slot, channel, &end.head, sizeof end);
        hc_channel_wake(channel);
        hc_futex_wait(&channel->collector_state, HC_COLLECTOR_RUNNING, HC_HEARTBEAT_MS);
        if (heartbeat != channel->heartbeat) {
            heartbeat = channel->heartbeat;
            heard_ns = hc_nanoseconds(CLOCK_MONOTONIC);
        }
    }
    if (hc_own_pid == 1) /* which has inherited the orphan */
        waitpid(channel->collector_pid, NULL, 0);
    return 0;
}

int hc_recording_end(int number)
{
    pthread_mutex_lock(&changing);

    int slot = number > 0 ? slot_of(number) : -1;
    int result = -ENOENT;
    if (slot >= 0) {
        hc_recording_withdraw(slot);
        hc_wait_for_pins();
        result = channels[slot].shared->first_pid == hc_own_pid ? wait_for_log(slot) : 0;
        numbers[slot] = 0;
        hc_channel_detach(&channels[slot]);
    }
    pthread_mutex_unlock(&changing);
    return result;
}

void hc_recordings_after_fork(void)
{
    changing = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    for (int slot = 0; slot < HC_MOST_RECORDINGS; slot++) {
        if (numbers[slot] && channels[slot].shared->collector_state == HC_COLLECTOR_RUNNING)
            introduce_process(slot);
        else
            hc_recording_withdraw(slot);
    }
}
