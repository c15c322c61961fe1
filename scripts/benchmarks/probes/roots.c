/* roots - prints where in libc main() and a thread's routine return to. Whole stacks get there. */
#include "probe.h"

#include <dlfcn.h>
#include <pthread.h>

static long offset_in_module(const void *address)
{
    Dl_info module;

    REQUIRE(dladdr(address, &module));
    return (const char *)address - (const char *)module.dli_fbase;
}

static void *find_caller(void *unused)
{
    (void)unused;
    return __builtin_return_address(0);
}

int main(void)
{
    pthread_t thread;
    void *thread_caller = NULL;

    REQUIRE(pthread_create(&thread, NULL, find_caller, NULL) == 0);
    pthread_join(thread, &thread_caller);
    printf("{\"main\": %ld, \"thread\": %ld}\n", offset_in_module(__builtin_return_address(0)),
           offset_in_module(thread_caller));
    return 0;
}
