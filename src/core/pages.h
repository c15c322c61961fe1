/* pages.h - zeroed pages from the kernel, which leave the host's allocator undisturbed. */
#pragma once

#include <stddef.h>
#include <sys/mman.h>

/* For a large, zeroed table. These lie last, so that the small variables share a page or two. */
#define HC_LARGE __attribute__((section(".bss.large")))

/* Returns NULL on failure. MAP_STACK keeps one touched byte from becoming a huge page. */
static inline void *hc_map(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);

    return memory == MAP_FAILED ? NULL : memory;
}
