#include "target/base/sender.h"

#include "base/pages.h"
#include "stacks/unwind/module.h"
#include "target/base/compiled.h"
#include "target/base/libc.h"

#include <limits.h>
#include <string.h>

static struct hc_channel *_Atomic channel;
static uint32_t process;
HC_LARGE static _Atomic uint32_t described_modules[HC_DESCRIBED_MODULES];
static _Atomic uint32_t notes_sent; /* a bit each */

void hc_sender_connect(struct hc_channel *new_channel)
{
    if (new_channel) {
        for (int i = 0; process && i < HC_DESCRIBED_MODULES; i++)
            atomic_store_explicit(&described_modules[i], HC_NO_MODULE, memory_order_relaxed);
        notes_sent = 0;
        process = atomic_fetch_add(&new_channel->processes, 1) + 1;
    }
    channel = new_channel;
}

struct hc_channel *hc_sender_channel(void)
{
    return atomic_load_explicit(&channel, memory_order_acquire);
}

uint32_t hc_sender_process(void)
{
    return process;
}

bool hc_send(const struct hc_record *record, size_t size, const void *tail, size_t tail_size)
{
    struct hc_channel *shared = hc_sender_channel();
    struct hc_record head = {record->type, process, 0};
    struct hc_ring_write write;

    if (!shared)
        return false;
    head.time_ns = hc_nanoseconds(CLOCK_MONOTONIC);
    if (!hc_ring_begin(&shared->ring, process, size + tail_size, &write))
        return false;
    memcpy(write.record, record, size);
    memcpy(write.record, &head, sizeof head);
    if (tail_size)
        memcpy((char *)write.record + size, tail, tail_size);
    if (hc_ring_commit(&shared->ring, &write))
        hc_channel_wake(shared);
    return true;
}

/* Not inlined, so that its buffer is on the stack only when it is needed. */
__attribute__((noinline)) static bool describe_module(const struct hc_frame *frame)
{
    struct hc_module_record record = {
        .head.type = HC_RECORD_MODULE, .address = frame->address, .module = frame->module};
    struct hc_mapped_module module;
    const unsigned char *build_id = NULL;
    char path[PATH_MAX] = "";

    if (hc_module_find(frame->address, &module) && module.stamp == frame->module) {
        size_t build_id_size = hc_module_build_id(&module, &build_id);

        if (build_id && build_id_size <= sizeof record.build_id) {
            record.build_id_size = build_id_size;
            memcpy(record.build_id, build_id, build_id_size);
        }
        record.bias = module.bias;
        hc_module_path(&module, path, sizeof path);
    }
    if (!hc_send(&record.head, offsetof(struct hc_module_record, path), path, strlen(path) + 1))
        return false;

    /* The collector should open the file while it is still there. */
    struct hc_channel *shared = hc_sender_channel();
    if (shared)
        hc_channel_wake(shared);
    /* Release, so that a thread that finds the mark numbers its sample after this record. */
    atomic_store_explicit(&described_modules[frame->module % HC_DESCRIBED_MODULES], frame->module,
                          memory_order_release);
    return true;
}

static bool send_registered(const struct hc_object_state *object, hotcharge_code code)
{
    struct hc_object_record record = {
        .head.type = HC_RECORD_OBJECT, .code = code, .line = object->line};

    return hc_send(&record.head, offsetof(struct hc_object_record, name_and_file),
                   object->name_and_file, object->name_and_file_size);
}

static bool send_compiled(const struct hc_object_state *attempt, const struct hc_compiled *code)
{
    struct hc_compiled_code_record record = {
        .head.type = HC_RECORD_COMPILED_CODE,
        .compile = code->id,
        .object = attempt->origin_frame,
        .start = code->start,
        .size = code->size,
    };

    return hc_send_descriptions(&record.object, 1) && hc_send(&record.head, sizeof record, NULL, 0);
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

    if (object && atomic_load_explicit(&object->described_to, memory_order_acquire) == process)
        return NULL;
    return object;
}

static bool describe_by_id(const struct hc_frame *frame)
{
    if (!undescribed(frame)) /* the usual case, which needs no pin */
        return true;
    hc_objects_pin();

    struct hc_object_state *object = undescribed(frame);
    const struct hc_compiled *code =
        object && frame->kind == HC_FRAME_COMPILED ? object->compiled : NULL;
    bool had_room = true;
    if (code || (object && frame->kind == HC_FRAME_REGISTERED)) {
        had_room = code ? send_compiled(object, code) : send_registered(object, frame->address);
        if (had_room)
            atomic_store_explicit(&object->described_to, process, memory_order_release);
    }
    hc_objects_unpin();
    return had_room;
}

static bool module_is_described(uint32_t module)
{
    return module == HC_NO_MODULE ||
           module == atomic_load_explicit(&described_modules[module % HC_DESCRIBED_MODULES],
                                          memory_order_acquire);
}

bool hc_send_descriptions(const struct hc_frame *frames, int count)
{
    uint32_t last_module = HC_NO_MODULE;

    if (!hc_sender_channel())
        return false;
    for (const struct hc_frame *frame = frames; frame < frames + count; frame++) {
        if (frame->kind != HC_FRAME_NATIVE && !describe_by_id(frame))
            return false;
        if (frame->module != last_module && !module_is_described(frame->module) &&
            !describe_module(frame))
            return false;
        last_module = frame->module;
    }
    return true;
}

void hc_send_sample(struct hc_sample_record *sample, const struct hc_frame *innermost_first)
{
    sample->head.type = HC_RECORD_SAMPLE;
    if (!hc_send_descriptions(innermost_first, sample->depth) ||
        !hc_send(&sample->head, sizeof *sample, innermost_first,
                 sample->depth * sizeof *innermost_first))
        hc_send_loss(HC_LOST_RING_FULL, sample->count);
}

void hc_send_loss(enum hc_loss_cause cause, uint32_t samples)
{
    struct hc_channel *shared = hc_sender_channel();

    if (shared)
        atomic_fetch_add_explicit(&shared->lost_samples[cause], samples, memory_order_relaxed);
}

void hc_send_note(enum hc_note note, int error)
{
    struct hc_note_record record = {.head.type = HC_RECORD_NOTE, .note = note, .error = error};

    hc_send(&record.head, sizeof record, NULL, 0);
}

void hc_send_note_once(enum hc_note note, int error)
{
    if (!(atomic_fetch_or(&notes_sent, 1U << note) & 1U << note))
        hc_send_note(note, error);
}
