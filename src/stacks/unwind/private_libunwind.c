#include "stacks/unwind/private_libunwind.h"

#include "base/pages.h"
#include "stacks/unwind/private_copy.h"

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
static int map_error;
static _Atomic int pool_is_locked;
static __thread struct attempt *attempt __attribute__((tls_model("initial-exec")));

__attribute__((noreturn, noinline)) static void give_up(void)
{
    __builtin_longjmp(attempt->landing, 1);
}

static int lock_pool(void)
{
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

static void *allocate_for_good(size_t size)
{
    return hc_map(size);
}

static void *allocate_array_for_good(size_t count, size_t size)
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

/* libunwind 1.8 maps its pools this way. Refused, it would overrun its small reserve. */
static long call_system(long number, void *address, size_t size)
{
    return number == SYS_mmap ? map_pages(address, size) : refuse();
}

/* No answer is safe for a function that we do not know, so a call of one ends the attempt. */
static void *import(const char *name)
{
    static const struct {
        const char *name;
        void *function;
    } allowed[] = {
        {"__errno_location", __errno_location},
        {"__memcpy_chk", memcpy},
        {"__memset_chk", memset},
        {"calloc", allocate_array_for_good},
        {"getpagesize", getpagesize},
        {"malloc", allocate_for_good},
        {"memcpy", memcpy},
        {"memmove", memmove},
        {"memset", memset},
        {"mmap", map_pages},
        {"pthread_mutex_init", do_nothing},
        {"pthread_mutex_lock", lock_pool},
        {"pthread_mutex_unlock", unlock_pool},
        {"syscall", call_system},
        {"sysconf", getpagesize}, /* all that it asks */
        /* Every signal is blocked in the handler as it is. */
        {"pthread_sigmask", do_nothing},
        {"sigfillset", do_nothing},
        {"sigprocmask", do_nothing},
        /* Before 1.8, the set-up prepares to check addresses in a walk of its own. */
        {"close", refuse},
        {"mincore", refuse},
        {"pipe2", refuse},
    };

    for (size_t i = 0; i < sizeof allowed / sizeof *allowed; i++)
        if (strcmp(name, allowed[i].name) == 0)
            return allowed[i].function;
    return give_up;
}

int hc_libunwind_map(void)
{
    map_error = hc_private_copy_map(&copy, HC_LIBUNWIND_PATH);
    return map_error;
}

#define TEXT_OF(name) #name
#define FIND(name) &&(hc_libunwind.name = hc_private_copy_find(&copy, TEXT_OF(name)))

int hc_libunwind_link(void)
{
    if (map_error)
        return map_error;
    return hc_private_copy_link(&copy, import) HC_LIBUNWIND_CALLS(FIND) ? 0 : ELIBBAD;
}
