#include "collector/sources/drain.h"

#include "base/futex.h"
#include "collector/sources/lane_watch.h"
#include "collector/sources/validate.h"
#include "collector/system/clock.h"

#include <errno.h>
#include <glib.h>
#include <pthread.h>
#include <sys/eventfd.h>

enum {
    MOST_QUEUED_BYTES = 32 << 20,
    MOST_SPARE_BYTES = HC_LANE_BYTES, /* a buffer that has grown larger is given back at once */
    BURST_BYTES = 32 << 10,           /* one that has grown past this, after a calm */
    CALM_MS = 100,
    IDLE_WAIT_MS = HC_HEARTBEAT_MS * 4 / 5,
    BUSY_WAIT_MS = 10,
    BUSY_RECORDS = 100, /* in one reading of the ring */
    DOZE_MS = 1000,
    ALERT_MS = 500, /* after a new process or module */
    RECENT_PROCESSES = 4096,
    FEW_SAMPLES = 8, /* a run with fewer is not worth slow lookups */
};

/* Precedes each record in the queue. */
struct queued {
    size_t stride;
    struct hc_binary *binary;
};

struct hc_drain {
    struct hc_channel *channel;
    struct hc_symbols *symbols;
    pthread_t thread;
    atomic_bool stopping;
    atomic_bool saw_first_exit;
    int ready;         /* an eventfd */
    GByteArray *taken; /* the queue's other half, which only the taker touches */
    uint64_t calm_at_ns;
    int halves_to_give_back;

    GMutex lock; /* guards the rest */
    GByteArray *queue;
    bool is_urgent; /* whether the taker should be woken for the queue */
    uint64_t alert_until_ns;
    uint64_t samples;
    uint64_t damaged;
    struct hc_ring_reader reader;
    struct hc_lane_watch lane_watch;
    /* A process that has been crowded out of here has its modules found by path alone. */
    struct recent_process {
        uint32_t number;
        pid_t pid;
        pid_t inner_pid; /* instead, in another pid namespace */
    } recent[RECENT_PROCESSES];
};

static void remember_process(struct hc_drain *drain, const struct hc_process_record *record)
{
    drain->recent[record->head.process % RECENT_PROCESSES] = (struct recent_process){
        .number = record->head.process,
        .pid = record->pid_is_foreign ? 0 : record->pid,
        .inner_pid = record->pid_is_foreign ? record->pid : 0,
    };
}

/* All zero if it is not known. */
static struct recent_process sender_of(const struct hc_drain *drain, const struct hc_record *record)
{
    const struct recent_process *process = &drain->recent[record->process % RECENT_PROCESSES];

    return process->number == record->process ? *process : (struct recent_process){0};
}

static struct hc_binary *capture(struct hc_drain *drain, const struct hc_module_record *record)
{
    struct hc_loaded_module module = {
        .path = record->path,
        .build_id = record->build_id,
        .build_id_size = record->build_id_size,
        .pid = sender_of(drain, &record->head).pid,
        .inner_pid = sender_of(drain, &record->head).inner_pid,
        .address = record->address,
    };

    return hc_symbols_capture(drain->symbols, &module);
}

static bool is_first_exit(const struct hc_drain *drain, const struct hc_record *record)
{
    return record->type == HC_RECORD_EXIT &&
           sender_of(drain, record).pid == drain->channel->first_pid;
}

static bool ends_run(const struct hc_drain *drain, const struct hc_record *record)
{
    return is_first_exit(drain, record) && !((const struct hc_exit_record *)record)->has_children;
}

/* The first few samples wait to be named, in case they turn out to be all that there are. */
static void judge_urgency(struct hc_drain *drain, const struct hc_record *record)
{
    drain->samples += record->type == HC_RECORD_SAMPLE;
    if (drain->samples < FEW_SAMPLES && ends_run(drain, record))
        hc_symbols_hurry(drain->symbols);
    drain->is_urgent |= drain->samples >= FEW_SAMPLES || record->type == HC_RECORD_PROCESS ||
                        record->type == HC_RECORD_EXIT;
}

static void stay_alert(struct hc_drain *drain)
{
    drain->alert_until_ns = hc_monotonic_ns() + ALERT_MS * HC_NS_A_MS;
}

static void enqueue(const void *record, size_t size, void *context)
{
    struct hc_drain *drain = context;
    const struct hc_record *head = record;
    struct queued entry = {.stride = sizeof entry + (size + 7) / 8 * 8};
    size_t start = drain->queue->len;

    if (!hc_record_is_sound(record, size)) {
        drain->damaged++;
        return;
    }
    if (head->type == HC_RECORD_PROCESS)
        remember_process(drain, record);
    if (head->type == HC_RECORD_MODULE)
        entry.binary = capture(drain, record);
    if (head->type == HC_RECORD_PROCESS || head->type == HC_RECORD_MODULE)
        stay_alert(drain);
    if (is_first_exit(drain, head))
        atomic_store(&drain->saw_first_exit, true);
    judge_urgency(drain, head);
    g_byte_array_append(drain->queue, (const guint8 *)&entry, sizeof entry);
    g_byte_array_append(drain->queue, record, size);
    g_byte_array_set_size(drain->queue, start + entry.stride);
}

static size_t read_ring(struct hc_drain *drain)
{
    return hc_ring_read(&drain->channel->ring, &drain->reader, enqueue, drain);
}

/* Returns how long it may sleep. */
static int choose_sleep_ms(struct hc_drain *drain, size_t records)
{
    if (hc_monotonic_ns() < drain->alert_until_ns || drain->queue->len >= MOST_QUEUED_BYTES ||
        hc_lane_is_held(&drain->lane_watch)) {
        drain->channel->collector_dozes = false;
        return records >= BUSY_RECORDS ? BUSY_WAIT_MS : IDLE_WAIT_MS;
    }
    /* One more reading finds the record of a process that saw the flag just before it was set. */
    return atomic_exchange(&drain->channel->collector_dozes, true) ? DOZE_MS : 0;
}

static void *keep_draining(void *context)
{
    struct hc_drain *drain = context;

    for (;;) {
        uint32_t rings = atomic_load(&drain->channel->doorbell);

        if (atomic_load(&drain->stopping))
            return NULL;
        atomic_fetch_add(&drain->channel->heartbeat, 1);
        g_mutex_lock(&drain->lock);
        hc_free_abandoned_lanes(&drain->lane_watch, &drain->channel->ring);
        size_t records = drain->queue->len < MOST_QUEUED_BYTES ? read_ring(drain) : 0;
        bool is_urgent = drain->is_urgent;
        int sleep_ms = choose_sleep_ms(drain, records);
        g_mutex_unlock(&drain->lock);
        if (records > 0 && is_urgent)
            eventfd_write(drain->ready, 1);
        if (sleep_ms > 0)
            hc_futex_wait(&drain->channel->doorbell, rings, sleep_ms);
    }
}

static void free_drain(struct hc_drain *drain)
{
    if (drain->ready >= 0)
        close(drain->ready);
    g_byte_array_unref(drain->queue);
    g_byte_array_unref(drain->taken);
    g_mutex_clear(&drain->lock);
    g_free(drain);
}

struct hc_drain *hc_drain_start(struct hc_channel *channel, struct hc_symbols *symbols)
{
    struct hc_drain *drain = g_new0(struct hc_drain, 1);

    drain->channel = channel;
    drain->symbols = symbols;
    drain->queue = g_byte_array_new();
    drain->taken = g_byte_array_new();
    g_mutex_init(&drain->lock);
    stay_alert(drain);
    drain->ready = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

    int error =
        drain->ready < 0 ? errno : pthread_create(&drain->thread, NULL, keep_draining, drain);
    if (!error)
        return drain;
    free_drain(drain);
    errno = error;
    return NULL;
}

void hc_drain_stop(struct hc_drain *drain)
{
    atomic_store(&drain->stopping, true);
    hc_channel_wake(drain->channel);
    pthread_join(drain->thread, NULL);
    free_drain(drain);
}

int hc_drain_descriptor(const struct hc_drain *drain)
{
    return drain->ready;
}

bool hc_drain_saw_first_exit(const struct hc_drain *drain)
{
    return atomic_load(&drain->saw_first_exit);
}

static void empty_batch(struct hc_drain *drain, GByteArray *batch)
{
    bool gives_back = batch->len > MOST_SPARE_BYTES;

    if (batch->len > BURST_BYTES) {
        drain->calm_at_ns = hc_monotonic_ns() + CALM_MS * HC_NS_A_MS;
        drain->halves_to_give_back = 2;
    } else if (drain->halves_to_give_back > 0 && hc_monotonic_ns() >= drain->calm_at_ns) {
        drain->halves_to_give_back--;
        gives_back = true;
    }
    if (gives_back)
        g_free(g_byte_array_steal(batch, NULL));
    g_byte_array_set_size(batch, 0);
}

uint64_t hc_drain_take(struct hc_drain *drain, hc_record_visitor *visit, void *context)
{
    eventfd_t ignored = 0;

    eventfd_read(drain->ready, &ignored);
    g_mutex_lock(&drain->lock);
    read_ring(drain);
    GByteArray *batch = drain->queue;
    uint64_t damaged = drain->damaged + drain->reader.damaged_lanes;
    drain->queue = drain->taken;
    drain->taken = batch;
    drain->is_urgent = false;
    drain->damaged = drain->reader.damaged_lanes = 0;
    g_mutex_unlock(&drain->lock);

    for (size_t offset = 0; offset < batch->len;) {
        const struct queued *entry = (const struct queued *)(batch->data + offset);

        visit((const struct hc_record *)(entry + 1), entry->binary, context);
        if (entry->binary)
            hc_binary_release(entry->binary);
        offset += entry->stride;
    }
    empty_batch(drain, batch);
    return damaged;
}
