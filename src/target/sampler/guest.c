#include "target/sampler/guest.h"

#include "base/prefetch.h"
#include "target/base/compiled.h"
#include "target/base/libc.h"
#include "target/sampler/compiler_time.h"
#include "target/sampler/sample.h"
#include "target/triggers/own_ledger.h"

#include <string.h>
#include <sys/param.h>

/* Between two safepoints a thread is seldom in more pieces of compiled code than there is room for.
 */
enum { INTERPRETED_DEBT, ATTEMPT_DEBT, FIRST_COMPILED_DEBT, DEBTS = FIRST_COMPILED_DEBT + 4 };

struct safepoint_debt {
    _Atomic hotcharge_compile compiled; /* 0 for none; changed only while nothing is owed */
    _Atomic bool is_in_callee;          /* of the compiled code: a helper, or the interpreter */
    _Atomic uint32_t periods;
    _Atomic uint32_t forgiven; /* those of them from before a reset: logged, but not charged */
};

static HC_THREAD_LOCAL struct {
    struct hotcharge_stack *_Atomic stack;
    _Atomic hotcharge_safepoint_fn request;
    void *_Atomic argument;
    _Atomic uint64_t period_ns;
    _Atomic uint32_t resets_seen;
    struct safepoint_debt debts[DEBTS];

    /* The shadow stack, at the last sample in compiled code's own instructions. */
    hotcharge_compile last_compiled;
    hotcharge_code last_top;
    size_t last_depth;
} guest;

/* The VM's frames, innermost first, from an array that runs either way. */
struct guest_frames {
    const struct hotcharge_frame *next;
    ptrdiff_t step;
    size_t left;
};

void hc_guest_use_stack(struct hotcharge_stack *stack)
{
    atomic_signal_fence(memory_order_seq_cst);
    atomic_store_explicit(&guest.stack, stack, memory_order_relaxed);
    if (stack)
        atomic_store_explicit(&guest.request, NULL, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
}

void hc_guest_use_safepoints(hotcharge_safepoint_fn request, void *argument)
{
    guest.request = NULL; /* so that no clock signal pairs the old function with the new argument */
    guest.argument = argument;
    guest.request = request;
    if (request)
        guest.stack = NULL;
}

HC_HOT const struct hotcharge_stack *hc_guest_shadow_stack(void)
{
    return guest.stack;
}

bool hc_guest_is_running(void)
{
    return guest.stack || guest.request;
}

static void advance(struct guest_frames *frames)
{
    if (--frames->left > 0)
        frames->next += frames->step;
}

static bool stands_for(const struct hc_frame *compiled, const struct guest_frames *frames)
{
    return frames->left > 0 && frames->next->code == hc_compile_origin(compiled->address);
}

/* Among many objects each is a miss, and these would otherwise come one after another. */
static void prefetch_objects(struct guest_frames frames)
{
    for (int k = 0; frames.left > 0 && k < HC_MOST_FRAMES; k++, advance(&frames))
        hc_object_prefetch(frames.next->code, k == 0);
}

/* Adds the VM's frames to the `compiled` ones that `stack` begins with. */
HC_HOT static struct hc_taken_sample complete(struct hc_clock_reading reading,
                                              struct hc_frame *stack, int compiled,
                                              struct guest_frames frames)
{
    int depth = compiled;

    prefetch_objects(frames);
    for (int i = 0; i < compiled; i++)
        if (stands_for(&stack[i], &frames))
            advance(&frames);
    for (; frames.left > 0 && depth < HC_MOST_FRAMES; advance(&frames)) {
        int64_t line = frames.next->line;

        if (!hc_object_is_registered(frames.next->code))
            continue;
        stack[depth] = (struct hc_frame){.address = frames.next->code,
                                         .offset = line > 0 && line <= INT32_MAX ? line : 0,
                                         .kind = HC_FRAME_REGISTERED};
        hc_compiled_mark_finished(&stack[depth++]);
    }
    return (struct hc_taken_sample){reading, stack, depth,
                                    frames.left > 0 ? HC_STACK_TOO_DEEP : HC_STACK_WHOLE,
                                    .is_by_hand = false};
}

/* The interpreter would have pushed a frame, which this code was last seen to run without. */
static bool is_in_helper(const struct hc_frame *compiled, const struct guest_frames *frames)
{
    return frames->left == 0 || stands_for(compiled, frames) ||
           (guest.last_compiled == compiled->address && guest.last_depth == frames->left &&
            guest.last_top == frames->next->code);
}

/*
 * Keeps only the innermost run of compiled frames, and returns its length. Native frames inside
 * that run may be its helpers, or the interpreter running something else: then it is not what is
 * running, and none is kept. The VM's top frame tells which.
 */
static int keep_compiled_frames(struct hc_raw_stack *stack, const struct guest_frames *frames)
{
    struct hc_frame *all = stack->innermost_first;
    int first = 0;
    int count = 0;

    while (first < stack->depth && all[first].kind != HC_FRAME_COMPILED)
        first++;
    while (first + count < stack->depth && all[first + count].kind == HC_FRAME_COMPILED)
        count++;
    if (count > 0 && first > 0 && !is_in_helper(&all[first], frames))
        return 0;
    if (count > 0 && first == 0 && frames->left > 0) {
        guest.last_compiled = all->address;
        guest.last_top = frames->next->code;
        guest.last_depth = frames->left;
    }
    memmove(all, all + first, count * sizeof *all);
    return count;
}

static struct safepoint_debt *debt_in(hotcharge_compile compiled, bool is_in_callee)
{
    struct safepoint_debt *unused = NULL;

    for (struct safepoint_debt *debt = &guest.debts[FIRST_COMPILED_DEBT];
         debt < guest.debts + DEBTS; debt++) {
        if (debt->compiled == compiled && debt->is_in_callee == is_in_callee)
            return debt;
        if (debt->periods == 0)
            unused = debt;
    }
    if (!unused)
        return &guest.debts[INTERPRETED_DEBT];
    unused->compiled = compiled;
    unused->is_in_callee = is_in_callee;
    return unused;
}

/* Whether compiled code has called a function that it was itself called from: the interpreter. */
static bool has_reentered(const struct hc_raw_stack *stack, const struct hc_frame *compiled)
{
    enum { REACH = 8 };
    const struct hc_frame *first = stack->innermost_first;
    const struct hc_frame *callers = compiled;

    while (callers < first + stack->depth && callers->kind == HC_FRAME_COMPILED)
        callers++;
    for (const struct hc_frame *inner = compiled - MIN(compiled - first, REACH); inner < compiled;
         inner++)
        for (int k = 0; k < MIN(first + stack->depth - callers, REACH); k++)
            if (inner->address - inner->offset == callers[k].address - callers[k].offset)
                return true;
    return false;
}

static struct safepoint_debt *debt_for(const struct hc_raw_stack *stack)
{
    const struct hc_frame *compiled = hc_compiled_running(stack->innermost_first, stack->depth);

    if (compiled == stack->innermost_first)
        return debt_in(compiled->address, false);
    if (hc_compiler_time_is_open())
        return &guest.debts[ATTEMPT_DEBT];
    if (compiled && !has_reentered(stack, compiled))
        return debt_in(compiled->address, true);
    return &guest.debts[INTERPRETED_DEBT];
}

/* A reset cannot reach other threads' debts, so each thread catches up before it touches its own.
 */
static void forgive_if_reset(void)
{
    uint32_t resets = hc_own_ledger_resets();

    if (guest.resets_seen == resets)
        return;
    guest.resets_seen = resets;
    for (int i = 0; i < DEBTS; i++)
        guest.debts[i].forgiven = guest.debts[i].periods;
}

static struct guest_frames shadow_frames(const struct hotcharge_stack *shadow)
{
    size_t kept = shadow ? MIN(shadow->depth, shadow->capacity) : 0;

    return (struct guest_frames){kept ? &shadow->frames[kept - 1] : NULL, -1, kept};
}

HC_HOT void hc_guest_take_sample(struct hc_clock_reading reading, struct hc_raw_stack *stack)
{
    hotcharge_safepoint_fn request = guest.request;

    if (request) {
        forgive_if_reset();
        guest.period_ns = reading.cpu_ns / reading.periods;
        debt_for(stack)->periods += reading.periods;
        request(guest.argument);
    } else {
        struct guest_frames frames = shadow_frames(guest.stack);
        struct hc_taken_sample sample =
            complete(reading, stack->innermost_first, keep_compiled_frames(stack, &frames), frames);

        hc_compiler_time_sort(&sample, guest.stack);
    }
}

static struct hc_clock_reading reading_of(uint32_t periods)
{
    return (struct hc_clock_reading){periods, periods * guest.period_ns};
}

/* Whether the VM's frames have the object as a caller of what is now running. */
static bool is_only_a_caller(hotcharge_code object, struct guest_frames frames)
{
    for (int k = 0; frames.left > 0 && k < HC_MOST_FRAMES; k++, advance(&frames))
        if (frames.next->code == object)
            return k > 0;
    return false;
}

/* Returns the periods paid. */
static uint32_t pay(struct safepoint_debt *debt, struct guest_frames frames,
                    struct hc_frame *scratch)
{
    /* In this order, as a clock signal may give the debt to other code once it is cleared. */
    hotcharge_compile compiled = debt->compiled;
    bool is_in_callee = debt->is_in_callee;
    uint32_t periods = atomic_exchange(&debt->periods, 0);
    uint32_t forgiven = atomic_exchange(&debt->forgiven, 0);

    hotcharge_code origin = hc_compile_origin(compiled);
    bool is_compiled = origin && !(is_in_callee && is_only_a_caller(origin, frames));

    scratch[0] = (struct hc_frame){.address = compiled, .kind = HC_FRAME_COMPILED};

    struct hc_taken_sample sample = complete(reading_of(forgiven), scratch, is_compiled, frames);
    if (forgiven > 0)
        hc_sample_log(&sample);
    if (periods > forgiven) {
        sample.reading = reading_of(periods - forgiven);
        /* With no attempt open, sorting also releases what was held. */
        if (debt == &guest.debts[ATTEMPT_DEBT] || !hc_compiler_time_is_open())
            hc_compiler_time_sort_payment(&sample);
        else
            hc_sample_record(&sample);
    }
    return periods;
}

int hc_guest_pay(const struct hotcharge_frame *innermost_first, int depth, struct hc_frame *scratch)
{
    int paid = 0;

    forgive_if_reset();
    for (struct safepoint_debt *debt = guest.debts; debt < guest.debts + DEBTS; debt++)
        if (debt->periods > 0)
            paid += (int)pay(debt, (struct guest_frames){innermost_first, 1, depth}, scratch);
    return paid;
}

void hc_guest_give_debt_to_compiler(void)
{
    uint32_t periods = atomic_exchange(&guest.debts[ATTEMPT_DEBT].periods, 0);

    guest.debts[ATTEMPT_DEBT].forgiven = 0;
    if (periods > 0)
        hc_sample_record_compiler(reading_of(periods));
}

void hc_guest_log_unpaid(void)
{
    struct hc_frame scratch;

    hc_guest_pay(NULL, 0, &scratch);
    hc_compiler_time_flush();
}

void hc_guest_after_fork(void)
{
    hc_compiler_time_after_fork();
    for (int i = 0; i < DEBTS; i++)
        guest.debts[i].periods = guest.debts[i].forgiven = 0;
}
