#include "target/sampler/compiler_time.h"

#include "base/prefetch.h"
#include "target/base/libc.h"
#include "target/triggers/own_ledger.h"
#include "target/triggers/triggers.h"

#include <string.h>
#include <sys/param.h>

static const uint64_t LONGEST_GUEST_RUN_NS = 1000000000;
static const uint64_t LONGEST_HOLD_NS = 2000000000;
static const uint64_t LONGEST_COMPILE_NS = 30000000000;

static HC_THREAD_LOCAL struct hc_compiler_time *_Atomic own;

static HC_THREAD_LOCAL struct {
    uint64_t unlogged_ns; /* less than a period */
    uint32_t periods_to_deduct;
} in_signal;

void hc_compiler_time_use(struct hc_compiler_time *state)
{
    own = state;
}

/* NULL if there is no state, or if this is a signal that has interrupted a change to it. */
static struct hc_compiler_time *start_change(void)
{
    struct hc_compiler_time *state = own;

    return state && !atomic_exchange(&state->is_being_changed, true) ? state : NULL;
}

static void give_to_guest(struct hc_compiler_time *state)
{
    for (const struct hc_held_sample *held = state->held; held < state->held + state->held_count;
         held++) {
        if (held->resets == hc_own_ledger_resets())
            hc_sample_record(&held->sample);
        else
            hc_sample_log(&held->sample);
    }
    state->held_ns = state->held_count = state->frame_count = 0;
}

static void give_to_compiler(struct hc_compiler_time *state, uint64_t since_attempt)
{
    while (state->held_count > 0 && state->held[state->held_count - 1].attempt >= since_attempt) {
        const struct hc_taken_sample *sample = &state->held[--state->held_count].sample;

        state->frame_count -= sample->depth;
        state->held_ns -= sample->reading.cpu_ns;
        hc_sample_record_compiler(sample->reading);
    }
}

static void go_on(struct hc_compiler_time *state)
{
    state->last_queued = state->attempt;
    give_to_guest(state);
}

static bool is_open(const struct hc_compiler_time *state)
{
    return state->newest_open > state->last_queued;
}

HC_HOT bool hc_compiler_time_is_open(void)
{
    const struct hc_compiler_time *state = own;

    return state && is_open(state);
}

static struct hotcharge_frame frame_at(const struct hotcharge_stack *shadow, size_t depth)
{
    return shadow && depth - 1 < shadow->capacity ? shadow->frames[depth - 1]
                                                  : (struct hotcharge_frame){0};
}

static size_t depth_of(const struct hotcharge_stack *shadow)
{
    return shadow ? shadow->depth : 0;
}

static bool has_left_frame(const struct hc_compiler_time *state,
                           const struct hotcharge_stack *shadow)
{
    struct hotcharge_frame frame = frame_at(shadow, state->depth);

    return shadow != state->shadow || depth_of(shadow) < state->depth ||
           frame.code != state->top.code || frame.line != state->top.line;
}

/* Guest code that is called from where the attempt began may itself be the compiler. */
static void catch_up(struct hc_compiler_time *state, const struct hotcharge_stack *shadow)
{
    if (atomic_exchange(&state->one_ended_elsewhere, false))
        give_to_guest(state);
    state->guest_has_run |= depth_of(shadow) > state->depth;
    if (!is_open(state))
        give_to_guest(state);
    else if (has_left_frame(state, shadow) ||
             (state->guest_has_run && state->began_in_callback && !hc_triggers_in_callback()))
        go_on(state);
}

uint64_t hc_compiler_time_begin(const struct hotcharge_stack *shadow)
{
    struct hc_compiler_time *state = own;

    state->is_being_changed = true;
    catch_up(state, shadow);
    state->began_in_callback = hc_triggers_in_callback();
    state->shadow = shadow;
    state->depth = depth_of(shadow);
    state->top = frame_at(shadow, state->depth);
    state->waited_ns = 0;
    state->guest_has_run = false;
    state->newest_open = ++state->attempt;
    state->is_being_changed = false;
    return state->attempt;
}

bool hc_compiler_time_end(uint64_t attempt, const struct hotcharge_stack *shadow)
{
    struct hc_compiler_time *state = own;

    state->is_being_changed = true;
    if (atomic_exchange(&state->one_ended_elsewhere, false))
        give_to_guest(state);

    bool was_compiled_here = attempt > state->last_queued;
    if (was_compiled_here) {
        give_to_compiler(state, attempt);
        /* An attempt around this one is judged from here on. */
        state->shadow = shadow;
        state->depth = MIN(state->depth, depth_of(shadow));
        state->top = frame_at(shadow, state->depth);
    }
    state->is_being_changed = false;
    return was_compiled_here;
}

static void decide(struct hc_compiler_time *state)
{
    if (state->guest_has_run)
        go_on(state);
    else
        give_to_compiler(state, 0);
}

static void hold(struct hc_compiler_time *state, const struct hc_taken_sample *sample)
{
    struct hc_held_sample *held = &state->held[state->held_count++];
    struct hc_frame *frames = &state->frames[state->frame_count];

    *held = (struct hc_held_sample){*sample, state->attempt, hc_own_ledger_resets()};
    held->sample.innermost_first =
        memcpy(frames, sample->innermost_first, sample->depth * sizeof *frames);
    state->frame_count += sample->depth;
    state->held_ns += sample->reading.cpu_ns;
    state->waited_ns += sample->reading.cpu_ns;
}

/* A compile leaves the guest's frames alone, so most of its samples need no room of their own. */
static bool add_to_last(struct hc_compiler_time *state, const struct hc_taken_sample *sample)
{
    struct hc_held_sample *last = state->held_count ? &state->held[state->held_count - 1] : NULL;

    if (!last || last->attempt != state->attempt || last->resets != hc_own_ledger_resets() ||
        last->sample.depth != sample->depth || last->sample.end != sample->end ||
        memcmp(last->sample.innermost_first, sample->innermost_first,
               sample->depth * sizeof(struct hc_frame)) != 0)
        return false;
    last->sample.reading.periods += sample->reading.periods;
    last->sample.reading.cpu_ns += sample->reading.cpu_ns;
    state->held_ns += sample->reading.cpu_ns;
    state->waited_ns += sample->reading.cpu_ns;
    return true;
}

static bool must_decide(const struct hc_compiler_time *state)
{
    return state->held_count == HC_MOST_HELD_SAMPLES ||
           state->frame_count > HC_MOST_HELD_FRAMES - HC_MOST_FRAMES ||
           state->held_ns >= (state->guest_has_run ? LONGEST_GUEST_RUN_NS : LONGEST_HOLD_NS);
}

HC_HOT static void sort(const struct hc_taken_sample *sample, const struct hotcharge_stack *shadow,
                        bool is_payment)
{
    struct hc_compiler_time *state = start_change();

    if (!state) {
        if (hc_compiler_time_is_open())
            hc_sample_record_compiler(sample->reading);
        else
            hc_sample_record(sample);
        return;
    }
    state->guest_has_run |= is_payment && sample->depth > 0;
    catch_up(state, shadow);
    if (!is_open(state)) {
        hc_sample_record(sample);
    } else if (sample->depth == 0 && !state->began_in_callback) { /* no guest has a claim on it */
        hc_sample_record_compiler(sample->reading);
        state->waited_ns += sample->reading.cpu_ns;
    } else {
        if (!add_to_last(state, sample))
            hold(state, sample);
        if (must_decide(state))
            decide(state);
    }
    if (state->waited_ns >= LONGEST_COMPILE_NS)
        go_on(state);
    state->is_being_changed = false;
}

HC_HOT void hc_compiler_time_sort(const struct hc_taken_sample *sample,
                                  const struct hotcharge_stack *shadow)
{
    sort(sample, shadow, false);
}

void hc_compiler_time_sort_payment(const struct hc_taken_sample *sample)
{
    sort(sample, NULL, true);
}

void hc_compiler_time_add_unsampled(uint64_t cpu_ns, const struct hc_clock *clock)
{
    uint64_t period_ns = clock->period_ns;
    if (period_ns == 0) /* the callback forked, and the child has no clock */
        return;

    uint32_t periods = (in_signal.unlogged_ns + cpu_ns) / period_ns;

    in_signal.unlogged_ns = (in_signal.unlogged_ns + cpu_ns) % period_ns;
    if (periods == 0)
        return;
    hc_sample_record_compiler((struct hc_clock_reading){periods, periods * period_ns});
    /* A timer counts the periods that it could not signal, and a perf event does not. */
    in_signal.periods_to_deduct += clock->kind == HC_CLOCK_TIMER ? periods : 1;
}

HC_HOT struct hc_clock_reading hc_compiler_time_deduct(struct hc_clock_reading reading)
{
    uint32_t periods = MIN(in_signal.periods_to_deduct, reading.periods);

    if (periods == 0)
        return reading;
    in_signal.periods_to_deduct -= periods;
    return (struct hc_clock_reading){reading.periods - periods,
                                     reading.cpu_ns - reading.cpu_ns / reading.periods * periods};
}

void hc_compiler_time_flush(void)
{
    struct hc_compiler_time *state = start_change();

    if (!state)
        return;
    if (atomic_exchange(&state->one_ended_elsewhere, false) || !is_open(state))
        give_to_guest(state);
    decide(state);
    state->is_being_changed = false;
}

void hc_compiler_time_after_fork(void)
{
    struct hc_compiler_time *state = own;

    in_signal.unlogged_ns = in_signal.periods_to_deduct = 0;
    if (state)
        state->held_ns = state->held_count = state->frame_count = 0;
}
