#include "target/sampler/guest.h"

#include "target/base/libc.h"
#include "target/base/objects.h"
#include "target/sampler/sample.h"
#include "target/triggers/own_ledger.h"

#include <string.h>
#include <sys/param.h>

/* Between two safepoints a thread is seldom in more pieces of compiled code than this. */
enum { DEBTS = 4 };

struct safepoint_debt {
    _Atomic hotcharge_compile compiled; /* 0 for none; changed only while nothing is owed */
    _Atomic uint32_t periods;
    _Atomic uint32_t forgiven; /* those of them from before a reset: logged, but not charged */
};

static HC_THREAD_LOCAL struct {
    struct hotcharge_stack *_Atomic stack;
    _Atomic hotcharge_safepoint_fn request;
    void *_Atomic argument;
    _Atomic uint64_t period_ns;
    _Atomic uint32_t resets_seen;
    struct safepoint_debt debts[DEBTS]; /* the first is for time outside compiled code */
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

static void advance(struct guest_frames *frames)
{
    if (--frames->left > 0)
        frames->next += frames->step;
}

static bool stands_for(const struct hc_frame *compiled, const struct guest_frames *frames)
{
    return frames->left > 0 && frames->next->code == hc_compile_origin(compiled->address);
}

/* Adds the VM's frames to the `compiled` ones that `stack` begins with. */
static struct hc_taken_sample complete(struct hc_clock_reading reading, struct hc_frame *stack,
                                       int compiled, struct guest_frames frames)
{
    int depth = compiled;

    for (int i = 0; i < compiled; i++)
        if (stands_for(&stack[i], &frames))
            advance(&frames);
    for (; frames.left > 0 && depth < HC_MOST_FRAMES; advance(&frames)) {
        int64_t line = frames.next->line;

        if (hc_object_is_registered(frames.next->code))
            stack[depth++] = (struct hc_frame){.address = frames.next->code,
                                               .offset = line > 0 && line <= INT32_MAX ? line : 0,
                                               .kind = HC_FRAME_REGISTERED};
    }
    return (struct hc_taken_sample){reading, stack, depth,
                                    frames.left > 0 ? HC_STACK_TOO_DEEP : HC_STACK_WHOLE,
                                    .is_by_hand = false};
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
    if (count > 0 && first > 0 && frames->left > 0 && !stands_for(&all[first], frames))
        return 0;
    memmove(all, all + first, count * sizeof *all);
    return count;
}

static struct safepoint_debt *debt_for(hotcharge_compile compiled)
{
    struct safepoint_debt *unused = NULL;

    for (struct safepoint_debt *debt = &guest.debts[1]; compiled && debt < guest.debts + DEBTS;
         debt++) {
        if (debt->compiled == compiled)
            return debt;
        if (debt->periods == 0)
            unused = debt;
    }
    if (!unused)
        return &guest.debts[0];
    unused->compiled = compiled;
    return unused;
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

void hc_guest_take_sample(struct hc_clock_reading reading, struct hc_raw_stack *stack)
{
    hotcharge_safepoint_fn request = guest.request;

    if (request) {
        const struct hc_frame *leaf = &stack->innermost_first[0];
        bool is_compiled = stack->depth > 0 && leaf->kind == HC_FRAME_COMPILED;

        forgive_if_reset();
        guest.period_ns = reading.cpu_ns / reading.periods;
        debt_for(is_compiled ? leaf->address : 0)->periods += reading.periods;
        request(guest.argument);
    } else {
        struct guest_frames frames = shadow_frames(guest.stack);
        struct hc_taken_sample sample =
            complete(reading, stack->innermost_first, keep_compiled_frames(stack, &frames), frames);

        hc_sample_record(&sample);
    }
}

static struct hc_clock_reading reading_of(uint32_t periods)
{
    return (struct hc_clock_reading){periods, periods * guest.period_ns};
}

/* Returns the periods paid. */
static uint32_t pay(struct safepoint_debt *debt, struct guest_frames frames,
                    struct hc_frame *scratch)
{
    /* In this order, as a clock signal may give the debt to other code once it is cleared. */
    hotcharge_compile compiled = debt->compiled;
    uint32_t periods = atomic_exchange(&debt->periods, 0);
    uint32_t forgiven = atomic_exchange(&debt->forgiven, 0);

    scratch[0] = (struct hc_frame){.address = compiled, .kind = HC_FRAME_COMPILED};

    struct hc_taken_sample sample =
        complete(reading_of(forgiven), scratch, hc_compile_origin(compiled) != 0, frames);
    if (forgiven > 0)
        hc_sample_log(&sample);
    if (periods > forgiven) {
        sample.reading = reading_of(periods - forgiven);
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

void hc_guest_log_unpaid(void)
{
    struct hc_frame scratch;

    hc_guest_pay(NULL, 0, &scratch);
}

void hc_guest_after_fork(void)
{
    for (int i = 0; i < DEBTS; i++)
        guest.debts[i].periods = guest.debts[i].forgiven = 0;
}
