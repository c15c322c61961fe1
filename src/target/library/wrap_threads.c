#include "target/library/wrap_threads.h"

#include "target/library/next.h"
#include "target/library/signal_choice.h"
#include "target/library/stack_bounds.h"
#include "target/library/startup.h"
#include "target/library/threads.h"
#include "target/sampler/feed.h"

#include <errno.h>

static size_t stack_size_of(const pthread_attr_t *attributes)
{
    pthread_attr_t defaults;
    size_t size = 0;

    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
    pthread_attr_destroy(&defaults);
    return size;
}

static bool sets_own_mask(const pthread_attr_t *attributes)
{
    sigset_t unused;

    return attributes && pthread_attr_getsigmask_np(attributes, &unused) == 0;
}

/* Returns NULL for a thread that must start without us. */
static struct hc_thread *prepare(const pthread_attr_t *attributes, void *routine, void *argument,
                                 bool is_ours)
{
    int saved_errno = errno;

    /* Another library's constructor may start threads before ours has run. */
    if (hc_startup() != 0 || getpid() != hc_own_pid)
        return NULL;
    if (!is_ours)
        hc_host_makes_thread();

    struct hc_thread *creator = hc_this_thread;
    struct hc_thread *thread = hc_thread_prepare(stack_size_of(attributes), is_ours);
    if (thread) {
        thread->start_routine = routine;
        thread->start_argument = argument;
        thread->clock.family = (uintptr_t)routine;
        thread->host.blocks = creator && creator->host.blocks && !sets_own_mask(attributes) &&
                              hc_host_view_blocks(&creator->host, hc_change_mask(SIG_BLOCK, 0));
    } else {
        hc_feed_note(HC_NOTE_THREAD_UNSAMPLED, ENOMEM);
    }
    errno = saved_errno;
    return thread;
}

static void begin(struct hc_thread *thread)
{
    thread->stack = hc_stack_of_new_thread(thread->stack_size);
    hc_thread_begin(thread);
    errno = 0;
}

/* These two end in a tail call, and so leave no frame of ours in the thread's stacks. */
static void *run_posix_thread(void *record)
{
    struct hc_thread *thread = record;

    begin(thread);
    return ((void *(*)(void *))thread->start_routine)(thread->start_argument);
}

static int run_c11_thread(void *record)
{
    struct hc_thread *thread = record;

    begin(thread);
    return ((thrd_start_t)thread->start_routine)(thread->start_argument);
}

/* A new thread must inherit our signal really blocked, as it can be signalled before it begins. */
static hc_signal_set block_for(const struct hc_thread *thread)
{
    return hc_change_mask(SIG_BLOCK, thread->host.blocks ? hc_signal_bit(hc_tick_signal) : 0);
}

static int create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                  void *argument, bool is_ours)
{
    struct hc_thread *thread = prepare(attributes, routine, argument, is_ours);

    if (!thread)
        return hc_next()->pthread_create(id, attributes, routine, argument);

    hc_signal_set mask = block_for(thread);
    int error = hc_libc.pthread_create(id, attributes, run_posix_thread, thread);
    hc_change_mask(SIG_SETMASK, mask);
    if (error)
        hc_thread_discard(thread);
    return error;
}

HC_WRAPPER int pthread_create(pthread_t *restrict id, const pthread_attr_t *restrict attributes,
                              void *(*routine)(void *), void *restrict argument)
{
    return create(id, attributes, routine, argument, false);
}

HC_WRAPPER int thrd_create(thrd_t *id, thrd_start_t routine, void *argument)
{
    struct hc_thread *thread = prepare(NULL, routine, argument, false);

    if (!thread)
        return hc_next()->thrd_create(id, routine, argument);

    hc_signal_set mask = block_for(thread);
    int result = hc_libc.thrd_create(id, run_c11_thread, thread);
    hc_change_mask(SIG_SETMASK, mask);
    if (result != thrd_success)
        hc_thread_discard(thread);
    return result;
}

int hc_start_own_thread(void *(*routine)(void *))
{
    pthread_attr_t attributes;
    sigset_t all;
    sigset_t mask;
    pthread_t id;

    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);

    /* The thread inherits this. A mask in its attributes would allocate, even in a fork's child. */
    hc_libc.pthread_sigmask(SIG_BLOCK, &all, &mask);
    int error = create(&id, &attributes, routine, NULL, true);
    hc_libc.pthread_sigmask(SIG_SETMASK, &mask, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}
