#include "target/threads/registry.h"

#include "base/pages.h"
#include "stacks/unwind/learn.h"
#include "target/base/assertions.h"
#include "target/base/sender.h"
#include "target/sampler/guest.h"
#include "target/sampler/host_signal.h"
#include "target/signals/alternate_stack.h"
#include "target/threads/stack_bounds.h"
#include "target/triggers/triggers.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#ifndef MADV_GUARD_INSTALL
#define MADV_GUARD_INSTALL 102
#endif

/*
 * A host's SA_ONSTACK handler runs on our alternate stack where it would have had the thread's own,
 * so ours is as large as that, within these limits. Only the pages in use are resident.
 */
enum { LEAST_ALTERNATE_STACK = 64 << 10, MOST_ALTERNATE_STACK = 1 << 20 };

enum { RECORDS_A_BATCH = 32 };

/* glibc keeps the values of this many keys in the thread itself, and allocates for the rest. */
enum { KEYS_WITH_NO_ALLOCATION = 32 };

static pthread_mutex_t registry = PTHREAD_MUTEX_INITIALIZER;
static struct hc_thread_state *free_records;
static uint32_t threads_numbered;
static pthread_key_t exit_key;
static _Atomic int host_threads;
static _Atomic bool main_has_ended;

/* From before the thread has its record, and for good. */
static HC_THREAD_LOCAL _Atomic bool is_known;

void hc_threads_lock(void)
{
    HC_ASSERT(hc_may_wait_for(HC_LOCK_REGISTRY));
    pthread_mutex_lock(&registry);
    hc_note_lock(HC_LOCK_REGISTRY, true);
}

void hc_threads_unlock(void)
{
    hc_note_lock(HC_LOCK_REGISTRY, false);
    pthread_mutex_unlock(&registry);
}

static struct hc_thread_state *take_record(void)
{
    HC_ASSERT(hc_holds(HC_LOCK_REGISTRY));
    static struct hc_thread_state *batch;
    static int left_in_batch;
    struct hc_thread_state *thread = free_records;

    if (thread) {
        free_records = thread->next_free;
        /* A handler may be following `next` even now. */
        memset(&thread->next_free, 0, sizeof *thread - offsetof(struct hc_thread_state, next_free));
        return thread;
    }
    if (left_in_batch == 0) {
        batch = hc_map(RECORDS_A_BATCH * sizeof *batch);
        if (!batch)
            return NULL;
        left_in_batch = RECORDS_A_BATCH;
    }
    thread = &batch[RECORDS_A_BATCH - left_in_batch--];
    thread->next = hc_all_threads;
    hc_all_threads = thread;
    return thread;
}

static void free_record(struct hc_thread_state *thread)
{
    thread->is_live = false;
    thread->next_free = free_records;
    free_records = thread;
}

static void unmap_stacks(struct hc_thread_state *thread)
{
    char *memory = thread->memory;

    thread->memory = NULL; /* first, so that a child forked now does not unmap it again */
    if (memory)
        munmap(memory, thread->memory_size);
}

void hc_thread_discard(struct hc_thread_state *thread)
{
    HC_ASSERT(thread != hc_this_thread && !thread->is_live && thread->clock.kind == HC_CLOCK_OFF);
    host_threads -= !thread->is_ours;
    if (hc_host_threads_have_ended())
        hc_triggers_wake_thread();
    unmap_stacks(thread);
    hc_threads_lock();
    free_record(thread);
    hc_threads_unlock();
}

static bool map_stacks(struct hc_thread_state *thread)
{
    size_t page = getpagesize();
    size_t alternate_size = MIN(thread->stack_size / page * page, MOST_ALTERNATE_STACK);

    thread->memory_size = HC_WORK_STACK_BYTES + MAX(alternate_size, LEAST_ALTERNATE_STACK);
    thread->memory = hc_map(thread->memory_size);
    if (!thread->memory)
        return false;
    /* Neighbouring mappings merge, and only recent kernels infer this from MAP_STACK. */
    hc_keep_pages_small(thread->memory, thread->memory + thread->memory_size);
    /* Where the kernel has them, these guards cost no mapping of their own, as mprotect() would. */
    madvise(thread->memory, page, MADV_GUARD_INSTALL);
    return true;
}

struct hc_thread_state *hc_thread_prepare(size_t stack_size, bool is_ours)
{
    hc_threads_lock();
    struct hc_thread_state *thread = take_record();
    uint32_t number = ++threads_numbered;
    hc_threads_unlock();
    if (!thread)
        return NULL;
    if (number > 1) /* a second thread could not wait for the first to do it */
        hc_learner_prepare();
    thread->is_ours = is_ours;
    host_threads += !is_ours; /* now, as its creator may end before it begins */
    thread->identity.number = number;
    thread->stack_size = stack_size;
    thread->clock.perf_descriptor = -1;
    if (!map_stacks(thread)) {
        hc_thread_discard(thread);
        return NULL;
    }
    return thread;
}

static void start_clock(struct hc_thread_state *thread)
{
    thread->identity.tid = thread->clock.tid = gettid();
    thread->clock.is_wanted = !thread->host.is_handed_over;
    thread->is_live = true;
    hc_clock_update(&thread->clock);
}

static void begin(struct hc_thread_state *thread, hc_signal_set mask)
{
    HC_ASSERT(!hc_this_thread && !thread->is_live && thread->memory);

    const hc_signal_set ours = hc_signal_bit(hc_clock_signal);

    hc_alternate_stack_install(thread);
    pthread_setspecific(exit_key, thread);
    if (mask & ours)
        thread->host.blocks = true;
    thread->host.blocked_with = mask & hc_possible_companions();
    hc_this_thread = thread;
    start_clock(thread);
    if (mask & ours)
        hc_change_mask(SIG_UNBLOCK, ours);
}

void hc_thread_begin(struct hc_thread_state *thread)
{
    is_known = true;
    begin(thread, hc_change_mask(SIG_BLOCK, 0));
}

bool hc_thread_is_stranger(void)
{
    return !is_known;
}

bool hc_threads_can_begin_in_handler(void)
{
    return exit_key < KEYS_WITH_NO_ALLOCATION;
}

void hc_thread_begin_in_handler(struct hc_thread_state *thread, ucontext_t *context)
{
    hc_signal_set mask = 0;

    is_known = true;
    memcpy(&mask, &context->uc_sigmask, sizeof mask);
    begin(thread, mask);
    /* The handler's return puts back the alternate stack that the context names. */
    if (context->uc_stack.ss_flags & SS_DISABLE || context->uc_stack.ss_size == 0)
        context->uc_stack = hc_alternate_stack_of(thread);
}

void hc_thread_send_end(void)
{
    struct hc_thread_state *thread = hc_this_thread;

    hc_guest_log_unpaid();
    if (!thread || thread->samples == 0)
        return;
    hc_thread_refresh_name(thread);

    struct hc_thread_end_record record = {.head.type = HC_RECORD_THREAD_END,
                                          .thread = thread->identity};
    hc_send(&record.head, sizeof record, NULL, 0);
}

static void end_thread(void *record)
{
    struct hc_thread_state *thread = record;

    /* A routine can return with asynchronous cancellation on, and we are about to take a lock. */
    pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, NULL);

    /* Go last but one, so that the host's own destructors are sampled. Sanitizers go last. */
    if (++thread->exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
        pthread_setspecific(exit_key, thread);
        return;
    }
    hc_clock_pass_on_time(&thread->clock);
    thread->clock.is_forbidden = true;
    hc_clock_update(&thread->clock);

    /* Whoever else was updating the clock holds the lock until it has stopped. */
    hc_threads_lock();
    thread->is_live = false;
    hc_threads_unlock();
    hc_thread_send_end();
    if (thread->host.blocks)
        hc_change_mask(SIG_BLOCK, hc_signal_bit(hc_clock_signal));
    hc_this_thread = NULL;
    hc_alternate_stack_remove(thread);
    if (thread->identity.tid == hc_own_pid)
        main_has_ended = true;
    hc_thread_discard(thread);
}

int hc_threads_init(void)
{
    hc_stack_bounds_init();
    return pthread_key_create(&exit_key, end_thread);
}

int hc_thread_adopt(void)
{
    is_known = true; /* first, or an invitation could give it a second record */
    if (hc_this_thread)
        return 0;

    struct hc_stack_bounds bounds = hc_stack_of_this_thread();
    struct hc_thread_state *thread = hc_thread_prepare(bounds.high - bounds.low, false);
    if (!thread)
        return ENOMEM;
    thread->stack = bounds;
    hc_thread_begin(thread);
    return 0;
}

bool hc_host_threads_have_ended(void)
{
    return main_has_ended && host_threads == 0;
}

int hc_threads_update_clocks(void)
{
    HC_ASSERT(hc_holds(HC_LOCK_REGISTRY));

    int running = 0;

    for (struct hc_thread_state *thread = hc_all_threads; thread; thread = thread->next) {
        if (thread->is_live) {
            hc_clock_update(&thread->clock);
            running += thread->clock.kind != HC_CLOCK_OFF || thread->clock.updates != 0;
        }
    }
    return running;
}

/* No lock was taken for the fork, so this trusts only the list, which is always whole. */
void hc_threads_after_fork(void)
{
    struct hc_thread_state *self = hc_this_thread;

    registry = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    hc_note_lock(HC_LOCK_REGISTRY, false);
    free_records = NULL;
    for (struct hc_thread_state *thread = hc_all_threads; thread; thread = thread->next) {
        if (thread != self) {
            unmap_stacks(thread);
            free_record(thread);
        }
    }
    hc_guest_after_fork();
    host_threads = self && !self->is_ours;
    main_has_ended = false;
    if (self) {
        self->clock = (struct hc_clock){.perf_descriptor = -1,
                                        .wants_spare_signal = self->clock.wants_spare_signal};
        self->host.held = (struct hc_held_signal){0};
        self->samples = 0;
        start_clock(self);
    }
}
