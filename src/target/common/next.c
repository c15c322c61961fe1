#include "target/common/next.h"

#include "base/prefetch.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>

static _Atomic bool is_filled;

static void *find_next(const char *name)
{
    void *function = dlsym(RTLD_NEXT, name);

    /* Loaded after libc, as another library's dependency, we wrap nothing: libc comes first. */
    return function ? function : dlsym(RTLD_DEFAULT, name);
}

/* Threads that race here all write the same values. */
static void fill(void)
{
    int saved_errno = errno;

#define FIND(name) hc_libc.name = find_next(#name);
    HC_WRAPPED_FUNCTIONS(FIND)
    errno = saved_errno;
    atomic_store_explicit(&is_filled, true, memory_order_release);
}

const struct hc_libc *hc_next(void)
{
    if (!atomic_load_explicit(&is_filled, memory_order_acquire))
        fill();
    return &hc_libc;
}

/* The linker's --wrap sends the library's own calls of syscall() here, and not to its wrapper. */
HC_HOT __attribute__((used)) long __wrap_syscall(long number, long first, long second, long third,
                                                 long fourth, long fifth, long sixth)
{
    return hc_next()->syscall(number, first, second, third, fourth, fifth, sixth);
}
