/* pages.h - zeroed pages from the kernel, which leave the host's allocator undisturbed. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* For a large, zeroed table. These lie last, so that the small variables share a page or two. */
#define HC_LARGE __attribute__((section(".bss.large")))

/* Where transparent huge pages are always on, one touched byte could make 2 MB resident. */
static inline void hc_keep_pages_small(char *start, const char *end)
{
    char *first_page = start + -(uintptr_t)start % getpagesize();

    syscall(SYS_madvise, first_page, end - first_page, (long)MADV_NOHUGEPAGE);
}

/* Returns NULL on failure. The pages are never locked, so they leave the host its whole limit. */
void *hc_map(size_t size);

/* Says that the host has asked for all new mappings to be locked. */
void hc_expect_locked_mappings(void);
