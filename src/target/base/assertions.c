#include "target/base/assertions.h"

#include "target/base/libc.h"

#include <stdlib.h>
#include <string.h>

#ifdef HC_WITH_ASSERTIONS

static HC_THREAD_LOCAL _Atomic bool held[HC_LOCKS];

void hc_assertion_failed(const char *file, const char *function, const char *condition)
{
    const char *parts[] = {"hotcharge: ", file, ": ", function, ": failed: ", condition, "\n"};

    if (!secure_getenv("HC_ASSERTIONS_ARE_FATAL"))
        return;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        syscall(SYS_write, STDERR_FILENO, parts[i], strlen(parts[i]));
    abort();
}

void hc_note_lock(enum hc_lock lock, bool is_held)
{
    held[lock] = is_held;
}

bool hc_holds(enum hc_lock lock)
{
    return held[lock];
}

bool hc_may_wait_for(enum hc_lock lock)
{
    for (int later = lock; later < HC_LOCKS; later++)
        if (held[later])
            return false;
    return true;
}

#endif
