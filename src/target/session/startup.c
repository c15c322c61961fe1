#include "target/session/startup.h"

#include "base/pages.h"
#include "stacks/unwind/failure.h"
#include "stacks/unwind/learn.h"
#include "stacks/unwind/own_memory.h"
#include "stacks/unwind/private_libunwind.h"
#include "target/base/sender.h"
#include "target/common/messages.h"
#include "target/common/next.h"
#include "target/sampler/handler.h"
#include "target/sampler/host_signal.h"
#include "target/session/environment.h"
#include "target/session/forks.h"
#include "target/session/mistakes.h"
#include "target/session/session.h"
#include "target/session/starts.h"
#include "target/session/warm_start.h"
#include "target/threads/registry.h"
#include "target/triggers/own_ledger.h"

#include <errno.h>
#include <link.h>
#include <string.h>

extern const char HC_PROGRAM_MARKER __attribute__((weak, visibility("default")));

/* The linker's bounds of our zeroed data, which holds large, sparse tables. */
extern char __bss_start[] __attribute__((visibility("hidden")));
extern char _end[] __attribute__((visibility("hidden")));

enum state { UNTOUCHED, STARTING, STARTED };

static _Atomic enum state state;
static int failure = EPERM;

static int make_ready_to_sample(bool speaks)
{
    hc_libunwind_map();
    hc_own_memory_init();
    /* With a collector, the first sample finds this out, and the report says it. */
    if (speaks && !hc_sender_channel() && !hc_learner_prepare())
        hc_say("stacks will be cut and nothing native will fire: cannot use %s: %s",
               HC_LIBUNWIND_PATH, hc_libunwind_failure_text(hc_learner_failure()));

    int error = hc_threads_init();
    if (!error)
        error = hc_host_signal_install(hc_on_signal);
    return error ? error : hc_thread_adopt();
}

/* It calls no libc, even to start a thread or to exit; so the collector samples it from outside. */
static bool program_stands_alone(void)
{
    for (const ElfW(Dyn) *entry = _r_debug.r_map->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED)
            return false;
    return true;
}

static void start(char **arguments)
{
    hc_next();
    hc_own_pid = getpid();
    hc_own_ledger_init();
    if (&HC_PROGRAM_MARKER)
        return;

    hc_keep_pages_small(__bss_start, _end);

    struct hc_environment environment = hc_environment_read();
    if (environment.channel && program_stands_alone())
        return;
    if (environment.channel)
        hc_skip_settings_warning();
    hc_follow_forks();
    hc_warm_start_prepare(&environment);

    bool is_in_time = hc_session_begin(&environment, arguments);
    failure = make_ready_to_sample(!environment.channel && is_in_time);
    state = STARTED;
    if (!environment.is_preloaded || !is_in_time)
        return;

    int error = failure ? failure : hc_start_sampling(HC_STARTED_BY_PRELOAD);
    /* With a collector, the report names the threads that had no clock. */
    if (error && (failure || !hc_sender_channel()))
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
