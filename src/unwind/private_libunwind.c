#include "unwind/private_libunwind.h"

#include "core/pages.h"
#include "unwind/private_copy.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A few microseconds: far longer than a running holder needs. */
enum { MOST_TRIES = 4000 };

struct attempt {
    void *landing[5]; /* the compiler's own jump, which no library can intercept */
    volatile bool was_busy;
};

struct hc_libunwind hc_libunwind;

static struct hc_private_copy copy;
static _Atomic int pool_is_locked;
static __thread struct attempt *attempt __attribute__((tls_model("initial-exec")));

__attribute__((noreturn, noinline)) static void give_up(void)
{
    __builtin_longjmp(attempt->landing, 1);
}

/* Outside hc_libunwind_try() there is only the set-up, which is alone. */
static int lock_pool(void)
{
    if (!attempt)
        return 0;
    for (int tries = 0; tries < MOST_TRIES; tries++)
        if (!atomic_load_explicit(&pool_is_locked, memory_order_relaxed) &&
            !atomic_exchange_explicit(&pool_is_locked, true, memory_order_acquire))
            return 0;
    attempt->was_busy = true;
    give_up();
}

static int unlock_pool(void)
{
    atomic_store_explicit(&pool_is_locked, false, memory_order_release);
    return 0;
}

bool hc_libunwind_try(void (*work)(void *), void *argument)
{
    struct attempt this_attempt = {.was_busy = false};

    attempt = &this_attempt;
    if (__builtin_setjmp(this_attempt.landing) == 0)
        work(argument);
    attempt = NULL;
    return !this_attempt.was_busy;
}

/* Whatever a pool's update was caught half done, its free list is whole. */
void hc_libunwind_after_fork(void)
{
    unlock_pool();
}

static void *allocate_for_good(size_t count, size_t size)
{
    return hc_map(count * size);
}

/* Once filled, the pools grow only if more than 16 threads are in a step at once. */
static long map_pages(void *unused, size_t size)
{
    (void)unused;
    return syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                   0);
}

static int do_nothing(void)
{
    return 0;
}

static long refuse(void)
{
    errno = ENOSYS;
    return -1;
}

static void *import(const char *name)
{
    static const struct {
        const char *name;
        void *function;
    } allowed[] = {
        {"__errno_location", __errno_location},
        {"abort", give_up},
        {"calloc", allocate_for_good},
        {"getpagesize", getpagesize},
        {"memcpy", memcpy},
        {"memmove", memmove},
        {"memset", memset},
        {"mmap", map_pages},
        {"pthread_mutex_lock", lock_pool},
        {"pthread_mutex_unlock", unlock_pool},
        {"sigprocmask", do_nothing}, /* every signal is blocked in the handler as it is */
        {"sysconf", getpagesize},    /* all that it asks */
    };

    for (size_t i = 0; i < sizeof allowed / sizeof *allowed; i++)
        if (strcmp(name, allowed[i].name) == 0)
            return allowed[i].function;
    return refuse;
}

int hc_libunwind_map(void)
{
    return hc_private_copy_map(&copy, HC_LIBUNWIND_PATH);
}

#define TEXT_OF(name) #name
#define FIND(name) &&(hc_libunwind.name = hc_private_copy_find(&copy, TEXT_OF(name)))

bool hc_libunwind_link(void)
{
    return hc_private_copy_link(&copy, import) HC_LIBUNWIND_CALLS(FIND);
}
