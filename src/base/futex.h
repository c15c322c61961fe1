/* futex.h - sleeping on a word, which may be in shared memory. Both calls may set errno. */
#pragma once

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { HC_FOREVER = -1 };

/* Returns at once unless the word holds `expected`, and may return early. */
static inline void hc_futex_wait(_Atomic uint32_t *word, uint32_t expected, int milliseconds)
{
    struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000000L};

    syscall(SYS_futex, word, FUTEX_WAIT, expected, milliseconds == HC_FOREVER ? NULL : &limit);
}

static inline void hc_futex_wake_all(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}
