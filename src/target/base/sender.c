#include "target/base/sender.h"

#include "base/pages.h"
#include "base/prefetch.h"
#include "stacks/python/interpreter.h"
#include "target/base/compiled.h"
#include "target/base/libc.h"
#include "target/base/recordings.h"

#include <limits.h>
#include <string.h>

/* What a record leaves free in its lane, for those that matter more. */
enum spare { SPARE_NOTHING = 0, EVENT_SPARE = 12 * 1024, SAMPLE_SPARE = 32 * 1024 };

/* Records that can be made again later, in the order in which they are then sent. */
enum debt {
    PROCESS_DEBT,
    FIRST_SETTING_DEBT,
    RESET_DEBT = FIRST_SETTING_DEBT + HC_NUMERIC_SETTINGS,
    FIRST_NOTE_DEBT,
    DEBTS = FIRST_NOTE_DEBT + HC_NOTES,
};

/* Among the debts while one thread pays them, so that no other thread's record overtakes them. */
static const uint64_t BEING_PAID = 1ULL << DEBTS;

static struct hc_channel *_Atomic channel;
static uint32_t process;
static uint32_t connections;
static uint64_t writer;
HC_LARGE static _Atomic uint64_t described_modules[HC_DESCRIBED_MODULES];
static _Atomic uint32_t notes_sent; /* a bit each */

static _Atomic uint64_t debts; /* a bit each */
static struct hc_process_record introduction;
static const char *introduced_command;
static _Atomic double latest_settings[HC_NUMERIC_SETTINGS];
static _Atomic int latest_note_errors[HC_NOTES];

HC_HOT bool hc_profile_has_ended(void)
{
    const struct hc_channel *shared = atomic_load_explicit(&channel, memory_order_acquire);

    return shared && atomic_load_explicit(&shared->control.profile_has_ended, memory_order_relaxed);
}

HC_HOT struct hc_channel *hc_sender_channel(void)
{
    return hc_profile_has_ended() ? NULL : atomic_load_explicit(&channel, memory_order_acquire);
}

HC_HOT bool hc_sender_is_heard(void)
{
    return hc_sender_channel() || hc_recordings_exist();
}

HC_HOT uint32_t hc_sender_audience(void)
{
    return connections + hc_recordings_connections();
}

uint32_t hc_sender_process(void)
{
    return process;
}

HC_HOT void hc_sender_prefetch(void)
{
    const struct hc_channel *shared = atomic_load_explicit(&channel, memory_order_relaxed);

    if (!shared)
        return;
    __builtin_prefetch(&shared->control);
    hc_prefetch((uintptr_t)&shared->ring, offsetof(struct hc_ring, lanes[1]));
    __builtin_prefetch(described_modules);
}

/* A record that has no time of its own gets the present. */
HC_HOT static bool write_record(const struct hc_record *record, size_t size, const void *tail,
                                size_t tail_size, enum spare spare)
{
    struct hc_channel *shared = hc_sender_channel();
    struct hc_outgoing outgoing = {
        {record->type, process, record->time_ns}, record, size, tail, tail_size, spare};
    bool is_recorded = hc_recordings_exist() && record->type != HC_RECORD_PROCESS;

    if (!shared && !is_recorded)
        return record->type == HC_RECORD_PROCESS; /* no collector is left to be owed it */
    if (!outgoing.head.time_ns)
        outgoing.head.time_ns = hc_nanoseconds(CLOCK_MONOTONIC);
    return (!shared || hc_channel_write(shared, writer, &outgoing)) &&
           (!is_recorded || hc_recordings_write(outgoing));
}

static bool pay(enum debt debt)
{
    if (debt == PROCESS_DEBT)
        return write_record(&introduction.head, offsetof(struct hc_process_record, command),
                            introduced_command, strlen(introduced_command) + 1, SPARE_NOTHING);
    if (debt < RESET_DEBT) {
        uint32_t id = debt - FIRST_SETTING_DEBT;
        struct hc_setting_record record = {
            .head.type = HC_RECORD_SETTING, .value = latest_settings[id], .id = id};

        return write_record(&record.head, sizeof record, NULL, 0, SPARE_NOTHING);
    }
    if (debt == RESET_DEBT)
        return write_record(&(struct hc_record){.type = HC_RECORD_RESET}, sizeof(struct hc_record),
                            NULL, 0, SPARE_NOTHING);

    uint32_t note = debt - FIRST_NOTE_DEBT;
    struct hc_note_record record = {
        .head.type = HC_RECORD_NOTE, .note = note, .error = latest_note_errors[note]};
    return write_record(&record.head, sizeof record, NULL, 0, SPARE_NOTHING);
}

/* Returns whether nothing is owed any more. */
HC_HOT static bool pay_debts(void)
{
    uint64_t owed = atomic_load_explicit(&debts, memory_order_acquire);

    if (!owed)
        return true;
    if (owed & BEING_PAID || !atomic_compare_exchange_strong(&debts, &owed, BEING_PAID))
        return false;
    while (owed && pay(__builtin_ctzll(owed)))
        owed &= owed - 1;
    debts |= owed;
    return atomic_fetch_and(&debts, ~BEING_PAID) == BEING_PAID;
}

static bool try_send(const struct hc_record *record, size_t size, const void *tail,
                     size_t tail_size, enum spare spare)
{
    return pay_debts() && write_record(record, size, tail, tail_size, spare);
}

static void count_refusal(enum hc_record_type type)
{
    struct hc_channel *shared = hc_sender_channel();

    if (shared)
        atomic_fetch_add_explicit(&shared->refused[type], 1, memory_order_relaxed);
}

static void pay_or_owe(enum debt debt, enum hc_record_type type)
{
    if (!hc_sender_is_heard() || (pay_debts() && pay(debt)))
        return;
    debts |= 1ULL << debt;
    count_refusal(type);
}

void hc_sender_connect(struct hc_channel *new_channel, const struct hc_process_record *record,
                       const char *command)
{
    connections++;
    notes_sent = 0;
    debts = 0;
    process = atomic_fetch_add(&new_channel->processes, 1) + 1;
    writer = hc_key_of_sender(record);
    introduction = *record;
    introduction.head.time_ns = hc_nanoseconds(CLOCK_MONOTONIC);
    introduced_command = command;
    /* An exec ends the other threads wherever they are, and leaves the pid alive. */
    if (hc_key_namespace(writer) != HC_SOME_NAMESPACE)
        hc_ring_free_lanes(&new_channel->ring, writer);
    channel = new_channel;
    pay_or_owe(PROCESS_DEBT, HC_RECORD_PROCESS);
    hc_channel_end_doze(new_channel);
}

bool hc_send(const struct hc_record *record, size_t size, const void *tail, size_t tail_size)
{
    if (try_send(record, size, tail, tail_size,
                 record->type == HC_RECORD_EXIT ? SPARE_NOTHING : EVENT_SPARE))
        return true;
    count_refusal(record->type);
    return false;
}

bool hc_send_ahead_of_sample(const struct hc_record *record, size_t size, const void *tail,
                             size_t tail_size)
{
    return try_send(record, size, tail, tail_size, SAMPLE_SPARE);
}

static uint64_t mark_of(uint32_t module)
{
    return (uint64_t)hc_sender_audience() << 32 | module;
}

/* Not inlined, so that its buffer is on the stack only when it is needed. */
__attribute__((noinline)) static bool describe_module(const struct hc_frame *frame,
                                                      enum spare spare)
{
    struct hc_module_record record = {
        .head.type = HC_RECORD_MODULE, .address = frame->address, .module = frame->module};
    struct hc_mapped_module module;
    struct hc_interpreter python;
    const unsigned char *build_id = NULL;
    char path[PATH_MAX] = "";
    uint64_t mark = mark_of(frame->module);

    if (hc_module_find(frame->address, &module) && module.stamp == frame->module) {
        size_t build_id_size = hc_module_build_id(&module, &build_id);

        if (build_id && build_id_size <= sizeof record.build_id) {
            record.build_id_size = build_id_size;
            memcpy(record.build_id, build_id, build_id_size);
        }
        record.bias = module.bias;
        record.is_interpreter = hc_interpreter_in_module(&module, &python) && !python.unknown;
        hc_module_path(&module, path, sizeof path);
    }
    if (!try_send(&record.head, offsetof(struct hc_module_record, path), path, strlen(path) + 1,
                  spare))
        return false;

    /* The collector should open the file while it is still there. */
    struct hc_channel *shared = hc_sender_channel();
    if (shared)
        hc_channel_wake(shared);
    /* Release, so that a thread that finds the mark numbers its sample after this record. */
    atomic_store_explicit(&described_modules[frame->module % HC_DESCRIBED_MODULES], mark,
                          memory_order_release);
    return true;
}

static bool send_registered(const struct hc_object_state *object, hotcharge_code code,
                            enum spare spare)
{
    struct hc_object_record record = {.head.type = HC_RECORD_OBJECT,
                                      .code = code,
                                      .line = object->line,
                                      .is_script = object->is_script};

    return try_send(&record.head, offsetof(struct hc_object_record, name_and_file),
                    object->name_and_file, object->name_and_file_size, spare);
}

static bool describe(const struct hc_frame *frames, int count, enum spare spare);

static bool send_compiled(const struct hc_object_state *attempt, const struct hc_compiled *code,
                          enum spare spare)
{
    struct hc_compiled_code_record record = {
        .head.type = HC_RECORD_COMPILED_CODE,
        .compile = code->id,
        .object = attempt->origin_frame,
        .start = code->start,
        .size = code->size,
    };

    return describe(&record.object, 1, spare) &&
           try_send(&record.head, sizeof record, NULL, 0, spare);
}

static struct hc_object_state *object_named_by(const struct hc_frame *frame)
{
    if (frame->kind == HC_FRAME_COMPILED)
        return hc_compile_find(frame->address);
    return hc_object_is_registered(frame->address) ? hc_object_find(frame->address) : NULL;
}

/* NULL if the collector knows the frame's object, or its id is stale. */
static struct hc_object_state *undescribed(const struct hc_frame *frame)
{
    struct hc_object_state *object = object_named_by(frame);

    if (object &&
        atomic_load_explicit(&object->described_to, memory_order_acquire) == hc_sender_audience())
        return NULL;
    return object;
}

static bool describe_by_id(const struct hc_frame *frame, enum spare spare)
{
    if (!undescribed(frame)) /* the usual case, which needs no pin */
        return true;
    hc_objects_pin();

    uint32_t audience = hc_sender_audience();
    struct hc_object_state *object = undescribed(frame);
    const struct hc_compiled *code =
        object && frame->kind == HC_FRAME_COMPILED ? object->compiled : NULL;
    bool had_room = true;
    if (code || (object && frame->kind == HC_FRAME_REGISTERED)) {
        had_room = code ? send_compiled(object, code, spare)
                        : send_registered(object, frame->address, spare);
        if (had_room)
            atomic_store_explicit(&object->described_to, audience, memory_order_release);
    }
    hc_objects_unpin();
    return had_room;
}

static bool module_is_described(uint32_t module)
{
    return module == HC_NO_MODULE ||
           mark_of(module) ==
               atomic_load_explicit(&described_modules[module % HC_DESCRIBED_MODULES],
                                    memory_order_acquire);
}

HC_HOT static bool describe(const struct hc_frame *frames, int count, enum spare spare)
{
    uint32_t last_module = HC_NO_MODULE;

    if (!hc_sender_is_heard())
        return false;
    for (const struct hc_frame *frame = frames; frame < frames + count; frame++) {
        if (frame->kind == HC_FRAME_NATIVE && frame->module == last_module)
            continue;
        if (frame->kind == HC_FRAME_PYTHON) /* described when it was read */
            continue;
        if (frame->kind != HC_FRAME_NATIVE && !describe_by_id(frame, spare))
            return false;
        if (frame->module != last_module && !module_is_described(frame->module) &&
            !describe_module(frame, spare))
            return false;
        last_module = frame->module;
    }
    return true;
}

bool hc_send_descriptions(const struct hc_frame *frames, int count)
{
    return describe(frames, count, EVENT_SPARE);
}

void hc_send_about(const struct hc_frame *frame, const struct hc_record *record, size_t size,
                   const void *tail, size_t tail_size)
{
    if (hc_send_descriptions(frame, 1))
        hc_send(record, size, tail, tail_size);
    else
        count_refusal(record->type);
}

HC_HOT void hc_send_sample(struct hc_sample_record *sample, const struct hc_frame *innermost_first)
{
    sample->head.type = HC_RECORD_SAMPLE;
    if (!describe(innermost_first, sample->depth, SAMPLE_SPARE) ||
        !try_send(&sample->head, sizeof *sample, innermost_first,
                  sample->depth * sizeof *innermost_first, SAMPLE_SPARE))
        hc_send_loss(HC_LOST_RING_FULL, sample->count);
}

void hc_send_setting(enum hc_setting_id id, double value)
{
    latest_settings[id] = value;
    pay_or_owe(FIRST_SETTING_DEBT + id, HC_RECORD_SETTING);
}

void hc_send_reset(void)
{
    pay_or_owe(RESET_DEBT, HC_RECORD_RESET);
}

void hc_send_loss(enum hc_loss_cause cause, uint32_t samples)
{
    struct hc_channel *shared = hc_sender_channel();

    if (shared)
        atomic_fetch_add_explicit(&shared->lost_samples[cause], samples, memory_order_relaxed);
    if (hc_recordings_exist())
        hc_recordings_count_loss(cause, samples);
}

void hc_send_discarded(uint64_t cpu_ns)
{
    struct hc_channel *shared = hc_sender_channel();

    if (shared)
        atomic_fetch_add_explicit(&shared->control.discarded_ns, cpu_ns, memory_order_relaxed);
}

void hc_send_note(enum hc_note note, int error)
{
    latest_note_errors[note] = error;
    pay_or_owe(FIRST_NOTE_DEBT + note, HC_RECORD_NOTE);
}

void hc_send_note_once(enum hc_note note, int error)
{
    if (!(atomic_fetch_or(&notes_sent, 1U << note) & 1U << note))
        hc_send_note(note, error);
}

void hc_sender_repeat_notes(void)
{
    notes_sent = 0;
}
