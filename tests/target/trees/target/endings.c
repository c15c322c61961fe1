/* endings.c - the ways in which programs end. */
#include "target/trees/target/cases.h"

enum { STATUS = 3 };

/* Long enough that a bare process is gone, and shorter than the wait for a stopped collector. */
enum { AFTERLIFE_US = 300000 };

#define ENDING(name, how)                                                                          \
    static void name(void)                                                                         \
    {                                                                                              \
        do_work();                                                                                 \
        how;                                                                                       \
    }

static void *exit_now(void *unused)
{
    (void)unused;
    exit(STATUS);
}

static void *exit_at_once(void *unused)
{
    (void)unused;
    _exit(STATUS);
}

static void *outlive_exit(void *unused)
{
    usleep(AFTERLIFE_US);
    _exit(TARGET_IS_BROKEN);
    return unused;
}

static void *read_stdin(void *unused)
{
    getchar();
    return unused;
}

static void wait_for_line(void)
{
    puts("waiting");
    fflush(stdout);
    getchar();
}

ENDING(by_exit, exit(STATUS))
ENDING(by_underscore_exit, _exit(STATUS))
ENDING(by_quick_exit, quick_exit(STATUS))
ENDING(by_second_thread, start_thread(exit_now); pause())
ENDING(by_two_threads, start_thread(exit_at_once); _exit(STATUS))
ENDING(among_threads, start_thread(keep_busy); start_thread(read_stdin))
ENDING(by_abort, abort())
ENDING(by_crash, __builtin_trap())
ENDING(by_sigterm, raise(SIGTERM))
ENDING(by_sigkill, raise(SIGKILL))
ENDING(without_stderr, fclose(stderr))
ENDING(when_told, wait_for_line(); in_child(do_work))
ENDING(before_thread_wakes, wait_for_line(); start_thread(outlive_exit); usleep(20000))
ENDING(before_alarm, wait_for_line(); ualarm(AFTERLIFE_US, 0))

const struct target_case ending_cases[] = {
    {"exit", by_exit},
    {"_exit", by_underscore_exit},
    {"quick-exit", by_quick_exit},
    {"second-thread", by_second_thread},
    {"two-threads", by_two_threads},
    {"among-threads", among_threads},
    {"abort", by_abort},
    {"crash", by_crash},
    {"sigterm", by_sigterm},
    {"sigkill", by_sigkill},
    {"close-stderr", without_stderr},
    {"when-told", when_told},
    {"before-thread-wakes", before_thread_wakes},
    {"before-alarm", before_alarm},
    {NULL, NULL},
};
