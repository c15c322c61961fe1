#include "collector/waits/watched_thread.h"

#include "collector/system/clock.h"
#include "collector/waits/kinds.h"

#include <errno.h>

enum {
    HEAD_START_MS = 30, /* the first process is forked just before a run begins */
    NAME_LASTS_MS = 1000,
};

static void release_place(struct hc_resting_place *place)
{
    if (place)
        g_atomic_rc_box_release(place);
}

static void clear_wait(void *wait)
{
    release_place(((struct hc_raw_wait *)wait)->place);
}

static bool has_died(char state)
{
    return state == 'Z' || state == 'X';
}

struct hc_watched_thread *hc_watched_thread_new(pid_t pid, pid_t tid, uint64_t since_ns)
{
    struct hc_watched_thread thread = {.files = hc_thread_files_of(pid, tid)};
    struct hc_thread_status status;

    if (!hc_read_thread_status(&thread.files, &status))
        return NULL;
    memcpy(thread.name, status.name, sizeof thread.name);
    thread.born_ns = status.born_ns;
    thread.has_ended = has_died(status.state);
    thread.is_counting = status.born_ns + HEAD_START_MS * HC_NS_A_MS >= since_ns;
    thread.time_split.last.time_ns = MAX(status.born_ns, since_ns);
    thread.taken_ns = thread.time_split.last.time_ns;
    return g_memdup2(&thread, sizeof thread);
}

void hc_watched_thread_free(struct hc_watched_thread *thread)
{
    hc_thread_files_close(&thread->files);
    release_place(thread->place);
    release_place(thread->last_place);
    g_clear_pointer(&thread->waits, g_array_unref);
    g_free(thread);
}

static void add_wait(struct hc_watched_thread *thread, struct hc_resting_place *place,
                     uint64_t end_ns, uint64_t ns)
{
    GArray *waits = thread->waits;
    struct hc_raw_wait *last =
        waits ? &g_array_index(waits, struct hc_raw_wait, waits->len - 1) : NULL;

    if (ns == 0)
        return;
    if (last && last->place == place) {
        last->end_ns = end_ns;
        last->ns += ns;
        return;
    }

    struct hc_raw_wait wait = {place ? g_atomic_rc_box_acquire(place) : NULL, end_ns, ns};
    if (!waits) {
        thread->waits = g_array_new(FALSE, FALSE, sizeof wait);
        g_array_set_clear_func(thread->waits, clear_wait);
    }
    g_array_append_val(thread->waits, wait);
}

GArray *hc_watched_thread_take(struct hc_watched_thread *thread)
{
    thread->queued_ns = 0;
    thread->taken_ns = thread->time_split.last.time_ns;
    return g_steal_pointer(&thread->waits);
}

/* Takes over the hold on `place`, which is where the thread is at `now_ns`, or NULL. */
static void add_shares(struct hc_watched_thread *thread, struct hc_shares shares, uint64_t last_ns,
                       uint64_t now_ns, struct hc_resting_place *place)
{
    add_wait(thread, thread->place, last_ns + shares.before_ns, shares.before_ns);
    add_wait(thread, NULL, MAX(now_ns - shares.after_ns, last_ns + shares.before_ns),
             shares.nowhere_ns);
    add_wait(thread, place, now_ns, shares.after_ns);
    thread->queued_ns += shares.queued_ns;
    release_place(thread->place);
    thread->place = place;
}

static bool is_place(const struct hc_resting_place *place, enum hc_wait_kind kind,
                     const struct hc_raw_stack *stack)
{
    return place && place->kind == kind && place->depth == stack->depth &&
           place->end == stack->end &&
           memcmp(place->innermost_first, stack->innermost_first,
                  stack->depth * sizeof *stack->innermost_first) == 0;
}

static struct hc_resting_place *new_place(enum hc_wait_kind kind, const struct hc_raw_stack *stack)
{
    size_t size = stack->depth * sizeof *stack->innermost_first;
    struct hc_resting_place *place = g_atomic_rc_box_alloc(sizeof *place + size);
    *place = (struct hc_resting_place){.kind = kind, .end = stack->end, .depth = stack->depth};
    memcpy(place->innermost_first, stack->innermost_first, size);
    return place;
}

static enum hc_thread_state_seen read_stack(struct hc_watched_thread *thread,
                                            struct hc_look_context *context,
                                            enum hc_wait_kind *kind, struct hc_raw_stack *stack)
{
    struct hc_blocked_call call;
    enum hc_thread_state_seen seen = hc_read_blocked_call(&thread->files, &call);

    if (seen == HC_SEEN_DENIED)
        context->denial = errno;
    if (seen != HC_SEEN_ASLEEP)
        return seen;
    if (!context->reader)
        context->reader = hc_stack_reader_new(thread->files.pid, context->symbols);
    *kind = hc_kind_of_call(&thread->files, &call);
    context->denial = hc_stack_reader_read(context->reader, &call, &thread->python, stack);
    thread->retry_ns = hc_stack_reader_retry_ns(context->reader);
    return context->denial ? HC_SEEN_DENIED : HC_SEEN_ASLEEP;
}

static enum hc_thread_state_seen read_state(const struct hc_watched_thread *thread,
                                            enum hc_wait_kind *kind, struct hc_raw_stack *stack)
{
    struct hc_thread_status status;

    if (!hc_read_thread_status(&thread->files, &status) || has_died(status.state))
        return HC_SEEN_GONE;
    stack->depth = 0;
    stack->end = HC_STACK_WHOLE;
    *kind = hc_kind_of_state(status.state);
    return status.state == 'R' ? HC_SEEN_AWAKE : HC_SEEN_ASLEEP;
}

/* Returns false if it is gone. Leaves `place` alone unless it is asleep. */
static bool find_place(struct hc_watched_thread *thread, struct hc_look_context *context,
                       const struct hc_schedstat *counts, struct hc_resting_place **place)
{
    struct hc_raw_stack stack;
    struct hc_schedstat counts_after;
    enum hc_wait_kind kind = HC_WAIT_OTHER;
    int denial = context->denial;

    thread->retry_ns = 0;
    /* Yama logs each denial, so one is taken for final. */
    enum hc_thread_state_seen seen =
        denial ? HC_SEEN_DENIED : read_stack(thread, context, &kind, &stack);
    if (seen == HC_SEEN_DENIED)
        seen = read_state(thread, &kind, &stack);
    if (seen == HC_SEEN_GONE) /* the files of a thread that is ending are denied too */
        context->denial = denial;
    if (seen != HC_SEEN_ASLEEP)
        return seen != HC_SEEN_GONE;
    /*
     * A thread often goes back to where it was, which is named and known to be real. Any other
     * stack may be parts of two, if the thread has run meanwhile.
     */
    if (is_place(thread->last_place, kind, &stack))
        *place = g_atomic_rc_box_acquire(thread->last_place);
    else if (hc_read_schedstat(&thread->files, &counts_after) &&
             hc_schedstat_equal(counts, &counts_after))
        *place = new_place(kind, &stack);
    return true;
}

/* A thread is most often named just after its start. */
static void refresh_name(struct hc_watched_thread *thread, uint64_t now_ns)
{
    struct hc_thread_status status;

    if (now_ns - thread->named_ns < NAME_LASTS_MS * HC_NS_A_MS ||
        !hc_read_thread_status(&thread->files, &status))
        return;
    thread->is_name_told &= memcmp(thread->name, status.name, sizeof thread->name) == 0;
    memcpy(thread->name, status.name, sizeof thread->name);
    thread->named_ns = now_ns;
}

static void note_change(struct hc_watched_thread *thread, uint64_t now_ns)
{
    bool is_elsewhere = thread->place && thread->place != thread->last_place;

    if (is_elsewhere) {
        release_place(thread->last_place);
        thread->last_place = g_atomic_rc_box_acquire(thread->place);
    }
    if (hc_time_split_missed_sleep(&thread->time_split) || is_elsewhere || !thread->moved_ns)
        thread->changed_ns = now_ns;
}

void hc_watched_thread_stay(struct hc_watched_thread *thread, uint64_t now_ns)
{
    struct hc_look look = thread->time_split.last;

    look.time_ns = MAX(now_ns, look.time_ns);
    add_wait(thread, thread->place, look.time_ns,
             hc_time_split_advance(&thread->time_split, look, 0).after_ns);
}

bool hc_watched_thread_look(struct hc_watched_thread *thread, struct hc_look_context *context,
                            uint64_t now_ns)
{
    uint64_t last_ns = thread->time_split.last.time_ns;
    struct hc_look look = {.time_ns = MAX(now_ns, last_ns)};
    struct hc_resting_place *place = NULL;

    if (!hc_read_schedstat(&thread->files, &look.counts))
        return false;
    if (hc_watched_thread_is_placed(thread, now_ns) &&
        hc_schedstat_equal(&look.counts, &thread->time_split.last.counts)) {
        hc_watched_thread_stay(thread, now_ns);
        return true;
    }

    bool is_retry = hc_schedstat_equal(&look.counts, &thread->time_split.last.counts);
    if (!find_place(thread, context, &look.counts, &place))
        return false;
    if (is_retry)
        thread->retry_ns = 0;
    look.is_asleep = place != NULL;
    if (!thread->is_counting)
        thread->time_split = (struct hc_time_split){.last = look};
    add_shares(thread, hc_time_split_advance(&thread->time_split, look, context->reach_ns), last_ns,
               look.time_ns, place);
    note_change(thread, now_ns);
    if (thread->moved_ns)
        refresh_name(thread, now_ns);
    thread->is_counting = true;
    thread->moved_ns = now_ns;
    return true;
}

void hc_watched_thread_end(struct hc_watched_thread *thread, uint64_t tail_ns, uint64_t reach_ns)
{
    uint64_t last_ns = thread->time_split.last.time_ns;

    if (thread->is_counting && !thread->has_ended)
        add_shares(thread, hc_time_split_close(&thread->time_split, tail_ns, reach_ns), last_ns,
                   last_ns + tail_ns, NULL);
    thread->has_ended = true;
    hc_thread_files_close(&thread->files);
}
