/*
 * execs.h - the processes that are changing their program, and have yet to load the library again.
 *
 * One that stays listed is worth the collector's look. The list is only a hint, to be quick: a pid
 * may be overwritten by another, or stay on after the library has come.
 *
 * Signals: these may run in a handler, or in a child of vfork(). They may set errno.
 */
#pragma once

#include "base/futex.h"

#include <sys/types.h>

enum { HC_EXEC_PLACES = 128 };

struct hc_execs {
    _Atomic int32_t pids[HC_EXEC_PLACES];    /* by remainder; 0 for none */
    _Atomic int32_t parents[HC_EXEC_PLACES]; /* 0 unless the process listed itself */
    _Atomic uint32_t watcher_sleeps;         /* a futex; 0 while it will soon look anyway */
};

static inline void hc_execs_wake_watcher(struct hc_execs *execs)
{
    if (atomic_exchange(&execs->watcher_sleeps, 0))
        hc_futex_wake_all(&execs->watcher_sleeps);
}

static inline void hc_execs_add(struct hc_execs *execs, pid_t pid, pid_t parent)
{
    execs->parents[(uint32_t)pid % HC_EXEC_PLACES] = parent;
    execs->pids[(uint32_t)pid % HC_EXEC_PLACES] = pid;
    hc_execs_wake_watcher(execs);
}

static inline void hc_execs_remove(struct hc_execs *execs, pid_t pid)
{
    int32_t expected = pid;

    atomic_compare_exchange_strong(&execs->pids[(uint32_t)pid % HC_EXEC_PLACES], &expected, 0);
}
