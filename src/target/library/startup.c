#include "target/library/startup.h"

#include "base/pages.h"
#include "hotcharge.h"
#include "stacks/unwind/failure.h"
#include "stacks/unwind/learn.h"
#include "stacks/unwind/private_libunwind.h"
#include "target/library/environment.h"
#include "target/library/forks.h"
#include "target/library/messages.h"
#include "target/library/next.h"
#include "target/library/session.h"
#include "target/library/threads.h"
#include "target/sampler/books.h"
#include "target/sampler/feed.h"
#include "target/sampler/handler.h"

#include <errno.h>
#include <string.h>

extern const char HC_PROGRAM_MARKER __attribute__((weak, visibility("default")));

/* The linker's bounds of our zeroed data, which holds megabytes of sparse tables. */
extern char __bss_start[] __attribute__((visibility("hidden")));
extern char _end[] __attribute__((visibility("hidden")));

enum state { UNTOUCHED, STARTING, STARTED };

static _Atomic enum state state;
static int failure = EPERM;

static int make_ready_to_sample(bool speaks)
{
    hc_libunwind_map();
    hc_walk_init();
    /* With a collector, the first sample finds this out, and the report says it. */
    if (speaks && !hc_feed_channel() && !hc_learner_prepare())
        hc_say("stacks will be cut and nothing native will fire: cannot use %s: %s",
               HC_LIBUNWIND_PATH, hc_libunwind_failure_text(hc_learner_failure()));

    int error = hc_threads_init();
    if (!error)
        error = hc_host_signal_install(hc_on_signal);
    return error ? error : hc_thread_adopt();
}

static void start(char **arguments)
{
    hc_next();
    hc_own_pid = getpid();
    hc_books_init();
    if (&HC_PROGRAM_MARKER)
        return;

    hc_keep_pages_small(__bss_start, _end);

    struct hc_environment environment = hc_environment_read();
    hc_follow_forks();
    hc_session_begin(&environment, arguments);
    failure = make_ready_to_sample(!environment.channel);
    state = STARTED;

    int error = environment.is_preloaded ? -hotcharge_start() : 0;
    /* With a collector, the report names the threads that had no clock. */
    if (error && (failure || !hc_feed_channel()))
        hc_say("cannot sample this process: %s", strerror(error));
}

static int start_once(char **arguments)
{
    enum state untouched = UNTOUCHED;

    if (state == UNTOUCHED && atomic_compare_exchange_strong(&state, &untouched, STARTING)) {
        int saved_errno = errno;

        start(arguments);
        state = STARTED;
        errno = saved_errno;
    }
    return state == STARTED ? failure : EAGAIN;
}

int hc_startup(void)
{
    return start_once(NULL);
}

__attribute__((constructor)) static void on_load(int argument_count, char **arguments)
{
    (void)argument_count;
    hc_wake_allocator();
    start_once(arguments);
}
