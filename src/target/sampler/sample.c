#include "target/sampler/sample.h"

#include "base/prefetch.h"
#include "target/base/sender.h"
#include "target/sampler/thread.h"
#include "target/triggers/cold.h"
#include "target/triggers/own_ledger.h"
#include "target/triggers/scripts.h"
#include "target/triggers/triggers.h"

#include <sys/param.h>

enum { SAMPLES_BETWEEN_NAME_CHECKS = 256 };

/* Threads are mostly named soon after they start. */
static bool name_check_is_due(uint64_t samples)
{
    return (samples & (samples - 1)) == 0 || samples % SAMPLES_BETWEEN_NAME_CHECKS == 0;
}

HC_HOT void hc_sample_log(const struct hc_taken_sample *sample)
{
    static const struct hc_frame outside = {.kind = HC_FRAME_OUTSIDE};
    struct hc_thread_state *thread = hc_this_thread;
    struct hc_sample_record record = {
        .cpu_ns = sample->reading.cpu_ns,
        .count = sample->reading.periods,
        .end = sample->end,
        .is_by_hand = sample->is_by_hand,
        .depth = sample->depth ? sample->depth : 1,
    };

    if (!hc_sender_is_heard())
        return;
    if (thread) {
        if (name_check_is_due(thread->samples++))
            hc_thread_refresh_name(thread);
        record.thread = thread->identity;
    }
    hc_send_sample(&record, sample->depth ? sample->innermost_first : &outside);
}

HC_HOT void hc_sample_time_compiled(const struct hc_taken_sample *sample)
{
    if (!hc_cold_count(sample->innermost_first, sample->depth, sample->reading.cpu_ns) ||
        !hc_own_ledger_try_lock())
        return;
    /* Checked with the ledger locked, so that nothing is queued after the last stop. */
    if ((sample->is_by_hand || hc_clocks_are_on()) &&
        hc_cold_review(sample->innermost_first, sample->depth))
        hc_triggers_wake_thread();
    hc_own_ledger_unlock();
}

void hc_sample_record_compiler(struct hc_clock_reading reading)
{
    static const struct hc_frame compiler = {.kind = HC_FRAME_COMPILER};

    hc_sample_log(&(struct hc_taken_sample){reading, &compiler, 1, .end = HC_STACK_WHOLE});
}

/* Not inlined, so that its array is on the stack only for a sample that needs it. */
HC_HOT __attribute__((noinline)) static bool
post_without_python(const struct hc_taken_sample *sample, int most_frames, double ms)
{
    struct hc_frame frames[most_frames];
    int depth = 0;

    for (int i = 0; i < sample->depth && depth < most_frames; i++)
        if (sample->innermost_first[i].kind != HC_FRAME_PYTHON)
            frames[depth++] = sample->innermost_first[i];
    return hc_own_ledger_post(frames, depth, ms);
}

/* A function that has no object spoils the sample if it is the one that is running. */
__attribute__((noinline)) static bool post_scripts(const struct hc_taken_sample *sample, double ms)
{
    struct hc_frame frames[sample->depth];
    int depth = 0;

    for (int i = 0; i < sample->depth; i++) {
        const struct hc_frame *frame = &sample->innermost_first[i];

        if (frame->kind == HC_FRAME_PYTHON && frame->module)
            frames[depth++] = (struct hc_frame){.address = hc_script_code(frame->module),
                                                .offset = frame->offset,
                                                .kind = HC_FRAME_REGISTERED};
        else if (frame->kind == HC_FRAME_PYTHON && depth == 0)
            return false;
    }
    return depth == 0 || hc_own_ledger_post(frames, depth, ms);
}

static bool post(const struct hc_taken_sample *sample)
{
    double ms = (double)sample->reading.cpu_ns / 1e6;

    if (hc_own_ledger_setting(HC_FRAMES) == HOTCHARGE_FRAMES_SCRIPT)
        return post_scripts(sample, ms);

    int reach = hc_own_ledger_reach();
    int depth = MIN(sample->depth, reach);
    for (int i = 0; i < depth; i++)
        if (sample->innermost_first[i].kind == HC_FRAME_PYTHON)
            return post_without_python(sample, depth, ms);
    return hc_own_ledger_post(sample->innermost_first, depth, ms);
}

HC_HOT void hc_sample_record(const struct hc_taken_sample *sample)
{
    hc_sample_log(sample);
    hc_sample_time_compiled(sample);
    if (sample->depth > 0 && !post(sample))
        hc_send_loss(HC_LOST_LEDGER_BUSY, sample->reading.periods);
}
