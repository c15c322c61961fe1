/* readable.h - asks the kernel whether memory can be read. Safe in a handler; sets errno. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel copies a signal set in before it looks at `how`, so EINVAL means "readable". */
static inline bool hc_word_is_readable(uintptr_t address)
{
    return syscall(SYS_rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) < 0 && errno == EINVAL;
}
