#include "base/pages.h"

#include <stdatomic.h>
#include <stdbool.h>

static _Atomic bool new_mappings_are_locked;

static void *map_zeroes(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);

    return memory == MAP_FAILED ? NULL : memory;
}

/* A mapping that grows keeps its flags, so only its first byte's page is ever locked. */
static void *map_unlocked(size_t size)
{
    void *first_page = map_zeroes(1);

    if (!first_page)
        return NULL;
    syscall(SYS_munlock, first_page, 1L);

    long memory = syscall(SYS_mremap, first_page, 1L, size, MREMAP_MAYMOVE);
    if (memory == -1)
        syscall(SYS_munmap, first_page, 1L);
    return memory == -1 ? NULL : (void *)memory;
}

void *hc_map(size_t size)
{
    return atomic_load_explicit(&new_mappings_are_locked, memory_order_relaxed) ? map_unlocked(size)
                                                                                : map_zeroes(size);
}

void hc_expect_locked_mappings(void)
{
    atomic_store_explicit(&new_mappings_are_locked, true, memory_order_relaxed);
}
