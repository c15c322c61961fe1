#include "unwind/libunwind_hooks.h"

#include <errno.h>
#include <libunwind.h>
#include <stddef.h>

/* Defining these keeps libunwind's own mempool.o out of the link. */
#define POOL_FUNCTION(name) UNW_PASTE(UNW_PASTE(_UI, UNW_TARGET), __mempool_##name)
#define pool_init POOL_FUNCTION(init)
#define pool_alloc POOL_FUNCTION(alloc)
#define pool_free POOL_FUNCTION(free)

static __thread struct hc_libunwind_scratch *current __attribute__((tls_model("initial-exec")));
static size_t largest_object;

void hc_libunwind_use_scratch(struct hc_libunwind_scratch *scratch)
{
    if (scratch)
        scratch->blocks_in_use = 0;
    current = scratch;
}

void pool_init(void *pool, size_t object_size, size_t reserve)
{
    (void)pool, (void)reserve;
    if (object_size > largest_object)
        largest_object = object_size;
}

void *pool_alloc(void *pool)
{
    int block = __builtin_ctz(~current->blocks_in_use);

    (void)pool;
    if (block >= HC_SCRATCH_BLOCKS || largest_object > HC_SCRATCH_BLOCK_BYTES)
        return NULL;
    current->blocks_in_use |= 1U << block;
    return current->blocks[block];
}

void pool_free(void *pool, void *object)
{
    ptrdiff_t block = ((unsigned char *)object - current->blocks[0]) / HC_SCRATCH_BLOCK_BYTES;

    (void)pool;
    current->blocks_in_use &= ~(1U << block);
}

/* The pipe serves only libunwind's local walk, and would shift the host's descriptor numbers. */
int __wrap_pipe2(int descriptors[2], int flags)
{
    (void)descriptors, (void)flags;
    errno = ENOSYS;
    return -1;
}
