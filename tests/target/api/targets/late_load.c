/* late_load.c - loads the library by dlopen(), and says which of its threads are sampled. */
#include "hotcharge.h"
#include "support/target.h"

#include <dlfcn.h>
#include <pthread.h>

static void *library;

#define LOADED(function) ((__typeof__(function) *)dlsym(library, #function))

static BURNER(work);

static void say_if_sampled(const char *who)
{
    enum { WORK_MS = 100 };
    double total = 0;

    REQUIRE(LOADED(hotcharge_reset)() == 0);
    work(WORK_MS);
    REQUIRE(LOADED(hotcharge_get)("total", &total) == 0);
    printf("%s: %s\n", who, total > WORK_MS / 2.0 ? "sampled" : "unseen");
}

static void *attach_halfway(void *unused)
{
    say_if_sampled("new thread");
    REQUIRE(LOADED(hotcharge_thread_attach)() == 0);
    REQUIRE(LOADED(hotcharge_thread_attach)() == 0);
    say_if_sampled("attached");
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;

    REQUIRE(argc == 2);
    library = dlopen(argv[1], RTLD_NOW);
    REQUIRE(library && LOADED(hotcharge_start)() == 0);
    say_if_sampled("loader");
    REQUIRE(pthread_create(&thread, NULL, attach_halfway, NULL) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
    REQUIRE(dlclose(library) == 0);
    work(30);
    puts("closed: survived");
    return 0;
}
