#include "target/threads/create.h"

#include "target/base/sender.h"
#include "target/common/next.h"
#include "target/sampler/host_signal.h"
#include "target/signals/signal_choice.h"
#include "target/threads/registry.h"
#include "target/threads/stack_bounds.h"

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
static struct hc_thread_state *prepare(const pthread_attr_t *attributes, void *routine,
                                       void *argument, bool is_ours)
{
    int saved_errno = errno;

    if (!hc_host_signal_is_installed() || getpid() != hc_own_pid)
        return NULL;
    if (!is_ours)
        hc_host_makes_thread();

    struct hc_thread_state *creator = hc_this_thread;
    struct hc_thread_state *thread = hc_thread_prepare(stack_size_of(attributes), is_ours);
    if (thread) {
        thread->start_routine = routine;
        thread->start_argument = argument;
        thread->clock.family = (uintptr_t)routine;
        thread->host.blocks = creator && creator->host.blocks && !sets_own_mask(attributes) &&
                              hc_host_view_blocks(&creator->host, hc_change_mask(SIG_BLOCK, 0));
    } else {
        hc_send_note(HC_NOTE_THREAD_UNSAMPLED, ENOMEM);
    }
    errno = saved_errno;
    return thread;
}

static void begin(struct hc_thread_state *thread)
{
    thread->stack = hc_stack_of_new_thread(thread->stack_size);
    hc_thread_begin(thread);
    errno = 0;
}

/* These two end in a tail call, and so leave no frame of ours in the thread's stacks. */
static void *run_posix_thread(void *record)
{
    struct hc_thread_state *thread = record;

    begin(thread);
    return ((void *(*)(void *))thread->start_routine)(thread->start_argument);
}

static int run_c11_thread(void *record)
{
    struct hc_thread_state *thread = record;

    begin(thread);
    return ((thrd_start_t)thread->start_routine)(thread->start_argument);
}

/* A new thread must inherit our signal really blocked, as it can be signalled before it begins. */
static hc_signal_set block_for(const struct hc_thread_state *thread)
{
    return hc_change_mask(SIG_BLOCK, thread->host.blocks ? hc_signal_bit(hc_clock_signal) : 0);
}

int hc_create_thread(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                     void *argument, bool is_ours)
{
    struct hc_thread_state *thread = prepare(attributes, routine, argument, is_ours);

    if (!thread)
        return hc_next()->pthread_create(id, attributes, routine, argument);

    hc_signal_set mask = block_for(thread);
    int error = hc_libc.pthread_create(id, attributes, run_posix_thread, thread);
    hc_change_mask(SIG_SETMASK, mask);
    if (error)
        hc_thread_discard(thread);
    return error;
}

int hc_create_c11_thread(thrd_t *id, thrd_start_t routine, void *argument)
{
    struct hc_thread_state *thread = prepare(NULL, routine, argument, false);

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
    int error = hc_create_thread(&id, &attributes, routine, NULL, true);
    hc_libc.pthread_sigmask(SIG_SETMASK, &mask, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}
