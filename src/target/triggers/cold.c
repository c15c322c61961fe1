#include "target/triggers/cold.h"

#include "base/prefetch.h"
#include "target/base/assertions.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/param.h>

/* The rest wait for the next sample. */
enum { MOST_REVIEWS_A_SAMPLE = 64 };

static const double LONGEST_NS = 1e18;

TAILQ_HEAD(code_list, hc_compiled);

static struct code_list lists[] = {
    [HC_CODE_WARM] = TAILQ_HEAD_INITIALIZER(lists[HC_CODE_WARM]),
    [HC_CODE_PENDING] = TAILQ_HEAD_INITIALIZER(lists[HC_CODE_PENDING]),
    [HC_CODE_COLD] = TAILQ_HEAD_INITIALIZER(lists[HC_CODE_COLD]),
};

static hotcharge_cold_fn _Atomic callback;
static void *callback_argument;
static uint64_t spell_ns;
static uint64_t callback_set_ns;

static _Atomic uint64_t now_ns;
static _Atomic int pending;

static void enter(struct hc_compiled *code, enum hc_warmth warmth)
{
    code->warmth = warmth;
    pending += warmth == HC_CODE_PENDING;
    TAILQ_INSERT_TAIL(&lists[warmth], code, link);
}

void hc_cold_forget(struct hc_compiled *code)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));
    pending -= code->warmth == HC_CODE_PENDING;
    TAILQ_REMOVE(&lists[code->warmth], code, link);
}

static void move(struct hc_compiled *code, enum hc_warmth warmth)
{
    hc_cold_forget(code);
    enter(code, warmth);
}

void hc_cold_watch(struct hc_compiled *code)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));
    code->last_run_ns = code->listed_ns = now_ns;
    enter(code, HC_CODE_WARM);
}

/* What is watched again goes first, as it ran longest ago. */
static void watch_again(enum hc_warmth warmth)
{
    for (struct hc_compiled *code; (code = TAILQ_LAST(&lists[warmth], code_list));) {
        hc_cold_forget(code);
        code->warmth = HC_CODE_WARM;
        TAILQ_INSERT_HEAD(&lists[HC_CODE_WARM], code, link);
    }
}

void hc_cold_drop_pending(void)
{
    watch_again(HC_CODE_PENDING);
}

int hc_cold_set_callback(hotcharge_cold_fn function, void *argument, double seconds)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));
    if (function && callback && function != callback)
        return EBUSY;
    watch_again(HC_CODE_PENDING);
    watch_again(HC_CODE_COLD);
    callback = function;
    callback_argument = argument;
    spell_ns = function ? (uint64_t)MIN(seconds * 1e9, LONGEST_NS) : 0;
    callback_set_ns = now_ns;
    return 0;
}

/* Needs a pin or the ledger lock. */
static struct hc_compiled *code_of(const struct hc_frame *frame)
{
    const struct hc_object_state *attempt =
        frame->kind == HC_FRAME_COMPILED ? hc_compile_find(frame->address) : NULL;

    return attempt ? attempt->compiled : NULL;
}

HC_HOT bool hc_cold_count(const struct hc_frame *innermost_first, int depth, uint64_t cpu_ns)
{
    if (!hc_compiled_any_is_done())
        return false;

    uint64_t now = atomic_fetch_add(&now_ns, cpu_ns) + cpu_ns;
    const struct hc_frame *running = hc_compiled_running(innermost_first, depth);

    hc_objects_pin();
    for (const struct hc_frame *frame = innermost_first; frame < innermost_first + depth; frame++) {
        struct hc_compiled *code = code_of(frame);

        if (code)
            atomic_store_explicit(&code->last_run_ns, now, memory_order_relaxed);
        if (code && frame == running)
            code->own_ns += cpu_ns;
    }
    hc_objects_unpin();
    return callback != NULL;
}

void hc_cold_count_unmarked(hotcharge_compile id, double own_ms)
{
    struct hc_compiled *code =
        code_of(&(struct hc_frame){.address = id, .kind = HC_FRAME_COMPILED});

    if (!code)
        return;
    code->own_ns += (uint64_t)MIN(own_ms * 1e6, LONGEST_NS);
    hc_cold_forget(code);
    hc_cold_watch(code);
}

static bool is_cold(uint64_t last_run_ns)
{
    return now_ns >= MAX(last_run_ns, callback_set_ns) + spell_ns;
}

bool hc_cold_review(const struct hc_frame *innermost_first, int depth)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));

    bool has_queued = false;

    for (int k = 0; k < depth; k++) {
        struct hc_compiled *code = code_of(&innermost_first[k]);

        if (code) {
            code->listed_ns = code->last_run_ns;
            move(code, HC_CODE_WARM);
        }
    }
    for (int i = 0; callback && i < MOST_REVIEWS_A_SAMPLE; i++) {
        struct hc_compiled *oldest = TAILQ_FIRST(&lists[HC_CODE_WARM]);

        if (!oldest || !is_cold(oldest->listed_ns))
            break;
        /* The two differ if its last sample found the ledger locked. */
        oldest->listed_ns = oldest->last_run_ns;
        move(oldest, is_cold(oldest->listed_ns) ? HC_CODE_PENDING : HC_CODE_WARM);
        has_queued |= oldest->warmth == HC_CODE_PENDING;
    }
    return has_queued;
}

HC_HOT int hc_cold_pending(void)
{
    return atomic_load_explicit(&pending, memory_order_relaxed);
}

bool hc_cold_take(struct hc_cold_notice *notice)
{
    struct hc_compiled *code = NULL;

    while ((code = TAILQ_FIRST(&lists[HC_CODE_PENDING])) && !is_cold(code->last_run_ns))
        move(code, HC_CODE_WARM);
    if (!code)
        return false;

    hotcharge_code origin = hc_compile_origin(code->id);
    const struct hc_object_state *object = hc_object_find(origin);
    move(code, HC_CODE_COLD);
    *notice = (struct hc_cold_notice){callback, callback_argument, code->id, origin,
                                      object ? object->data : NULL};
    return true;
}
