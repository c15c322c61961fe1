/* locked_memory.c - hosts that lock their memory, under the limit that the test sets. */
#include "target/trees/target/cases.h"

#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>

static const size_t MEGABYTE = 1 << 20;

static char secret[4096];

/* The kernel refuses to discard a page that is locked. */
static bool is_locked(const void *address)
{
    char *page = (char *)address - (uintptr_t)address % getpagesize();

    return msync(page, 1, MS_INVALIDATE) < 0 && errno == EBUSY;
}

static void *map(size_t size)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void *work_in_thread(void *unused)
{
    work(WORK_MS / 8.0);
    return unused;
}

static void lock_all(void)
{
    char on_stack = 0;
    pthread_attr_t small_stack;
    pthread_t threads[8];

    REQUIRE(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    REQUIRE(is_locked(secret) && is_locked(&on_stack) && is_locked(map(2 * MEGABYTE)));
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, MEGABYTE / 4);
    for (int i = 0; i < 8; i++)
        REQUIRE(pthread_create(&threads[i], &small_stack, work_in_thread, NULL) == 0);
    for (int i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
    REQUIRE(munlockall() == 0 && !is_locked(secret));
}

static void lock_current(void)
{
    REQUIRE(mlockall(MCL_FUTURE) == 0 && !is_locked(secret));
    REQUIRE(mlockall(MCL_CURRENT | MCL_ONFAULT) == 0);
    REQUIRE(is_locked(secret) && !is_locked(map(MEGABYTE)));
    do_work();
}

static void lock_by_number(void)
{
    REQUIRE(syscall(SYS_mlockall, MCL_CURRENT) == 0 && is_locked(secret));
    do_work();
}

static void lock_too_much(void)
{
    REQUIRE(map(16 * MEGABYTE) != MAP_FAILED);
    REQUIRE(mlockall(MCL_CURRENT) < 0 && errno == ENOMEM && !is_locked(secret));
    REQUIRE(mlockall(0) < 0 && errno == EINVAL);
    do_work();
}

const struct target_case locked_memory_cases[] = {
    {"lock-all", lock_all},
    {"lock-current", lock_current},
    {"lock-by-number", lock_by_number},
    {"lock-too-much", lock_too_much},
    {NULL, NULL},
};
