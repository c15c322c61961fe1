#include "target/sampler/python.h"

#include "base/pages.h"
#include "base/prefetch.h"
#include "stacks/python/code.h"
#include "stacks/unwind/own_memory.h"
#include "target/base/sender.h"
#include "target/triggers/own_ledger.h"
#include "target/triggers/scripts.h"

#include <pthread.h>
#include <string.h>
#include <sys/param.h>

/* Each id is offset by the audience, so a fork's child or a recording finds nothing described. */
HC_LARGE static _Atomic uint64_t described[HC_DESCRIBED_PYTHON_CODES];

/* Not inlined, so that its buffer is on the stack only when it is needed. */
__attribute__((noinline)) static bool describe(struct hc_python_reader *reader,
                                               const struct hc_frame *frame)
{
    struct hc_python_description description;

    if (!hc_python_code_describe(reader, frame, &description))
        return false;

    struct hc_python_code_record record = {
        .head.type = HC_RECORD_PYTHON_CODE,
        .id = hc_python_code_id(frame),
        .line = description.first_line,
        .is_unqualified = reader->interpreter->minor_version == 10,
    };
    return hc_send_ahead_of_sample(&record.head,
                                   offsetof(struct hc_python_code_record, name_and_file),
                                   description.name_and_file, description.size);
}

static bool describe_all(struct hc_python_reader *reader, const struct hc_python_stack *python)
{
    uint32_t audience = hc_sender_audience();

    for (int i = 0; i < python->depth; i++)
        __builtin_prefetch(&described[hc_python_code_id(&python->innermost_first[i].frame) %
                                      HC_DESCRIBED_PYTHON_CODES]);
    for (int i = 0; i < python->depth; i++) {
        const struct hc_frame *frame = &python->innermost_first[i].frame;
        uint64_t id = hc_python_code_id(frame);
        _Atomic uint64_t *mark = &described[id % HC_DESCRIBED_PYTHON_CODES];

        if (atomic_load_explicit(mark, memory_order_acquire) == id + audience)
            continue;
        if (!describe(reader, frame))
            return false;
        /* Release, so that a thread that finds the mark numbers its sample after the record. */
        atomic_store_explicit(mark, id + audience, memory_order_release);
    }
    return true;
}

/* Returns 0 if the ledger is busy or full. Not inlined, for the sake of its buffer. */
__attribute__((noinline)) static uint32_t meet_script(struct hc_python_reader *reader,
                                                      const struct hc_frame *frame)
{
    struct hc_python_description description;
    const char *name = description.name_and_file;

    if (!hc_python_code_describe(reader, frame, &description) || !hc_own_ledger_try_lock())
        return 0;

    uint32_t number =
        hc_script_number(name, name + strlen(name) + 1, MAX(description.first_line, 0));
    hc_own_ledger_unlock();
    hc_script_remember(frame, number);
    return number;
}

static void number_scripts(struct hc_python_reader *reader, struct hc_python_stack *python)
{
    for (int i = 0; i < python->depth; i++) {
        struct hc_frame *frame = &python->innermost_first[i].frame;

        frame->module = hc_script_recall(frame) ?: meet_script(reader, frame);
    }
}

/* Not inlined, so that other programs touch none of its stack. */
HC_HOT __attribute__((noinline)) static bool add_frames(struct hc_thread_state *thread,
                                                        struct hc_raw_stack *stack)
{
    struct hc_python_reader reader;
    struct hc_python_stack python;

    hc_python_reader_init(&reader, &hc_own_memory, &thread->python, stack, thread->stack);
    if (!hc_python_stack_read(&reader, &thread->python, pthread_self(), stack, &python) ||
        (hc_sender_is_heard() && !describe_all(&reader, &python)))
        return false;
    if (hc_own_ledger_setting(HC_FRAMES) == HOTCHARGE_FRAMES_SCRIPT)
        number_scripts(&reader, &python);
    hc_python_stack_splice(&python, stack);
    return true;
}

static void count_as_dropped(uint32_t periods)
{
    struct hc_python_dropped_record record = {.head.type = HC_RECORD_PYTHON_DROPPED,
                                              .count = periods};

    /* If this finds no room, the sample is about to be counted as lost. */
    hc_send_ahead_of_sample(&record.head, sizeof record, NULL, 0);
}

HC_HOT void hc_python_add_frames(struct hc_thread_state *thread, struct hc_raw_stack *stack,
                                 uint32_t periods)
{
    struct hc_interpreter *interpreter = &thread->python.interpreter;

    if (!hc_interpreter_of_stack(&hc_own_memory, stack, interpreter))
        return;
    if (interpreter->unknown)
        hc_send_note_once(HC_NOTE_PYTHON_UNKNOWN, (int)interpreter->unknown);
    else if (!add_frames(thread, stack))
        count_as_dropped(periods);
}
