/*
 * prefetch.h - for code that a sample runs.
 *
 * Between two samples the processor often forgets our code and data, so a handler spends much of
 * its time waiting for memory. Asking for many lines at once makes those waits overlap.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { HC_CACHE_LINE = 64 };

/* For a function that nearly every sample runs. The linker puts these together, in a few pages. */
#define HC_HOT __attribute__((hot))

/* Any address will do, as a prefetch cannot fault. */
__attribute__((always_inline)) static inline void hc_prefetch(uintptr_t address, size_t size)
{
    for (size_t at = 0; at < address % HC_CACHE_LINE + size; at += HC_CACHE_LINE)
        __builtin_prefetch((const void *)(address + at));
}
