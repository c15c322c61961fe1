/*
 * fork_guard.c - a host that guards its lock with fork handlers, and only then loads the library.
 * It calls the API under that lock in one thread and forks in two others.
 */
#include "hotcharge.h"
#include "support/target.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/wait.h>

static pthread_mutex_t host_lock = PTHREAD_MUTEX_INITIALIZER;
static __typeof__(hotcharge_code_register) *code_register;
static __typeof__(hotcharge_code_unregister) *code_unregister;
static _Atomic bool is_over;

static void use_api(void)
{
    hotcharge_code code = 0;

    REQUIRE(code_register("f", "f.vm", 1, &code) == 0 && code_unregister(code) == 0);
}

static void lock(void)
{
    pthread_mutex_lock(&host_lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&host_lock);
}

static void *use_api_under_lock(void *unused)
{
    while (!is_over) {
        lock();
        usleep(200);
        use_api();
        unlock();
        usleep(50);
    }
    return unused;
}

static void *use_api_freely(void *unused)
{
    while (!is_over)
        use_api();
    return unused;
}

static void *keep_forking(void *unused)
{
    for (int i = 0; i < 100; i++) {
        int status = -1;
        pid_t child = fork();

        use_api();
        if (child == 0)
            _exit(0);
        REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t under_lock, freely, forking;

    pthread_atfork(lock, unlock, unlock);

    void *library = dlopen(argv[argc - 1], RTLD_NOW);
    REQUIRE(library);
    code_register = dlsym(library, "hotcharge_code_register");
    code_unregister = dlsym(library, "hotcharge_code_unregister");
    pthread_create(&under_lock, NULL, use_api_under_lock, NULL);
    pthread_create(&freely, NULL, use_api_freely, NULL);
    pthread_create(&forking, NULL, keep_forking, NULL);
    keep_forking(NULL);
    pthread_join(forking, NULL);
    is_over = true;
    return pthread_join(under_lock, NULL) || pthread_join(freely, NULL);
}
