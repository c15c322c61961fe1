/* loader.c - loads first.so and other.so, from its working folder, in awkward ways. */
#include "support/target.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

typedef void (*entry)(double ms);

static entry run(void *library, double ms)
{
    REQUIRE(library);

    entry function = *(entry *)dlsym(library, "entry");
    function(ms);
    return function;
}

static void reused(void)
{
    int same_place = 0;

    for (int i = 0; i < 10; i++) {
        void *library = dlopen("./first.so", RTLD_NOW);
        entry first = run(library, 20);

        dlclose(library);
        library = dlopen("./other.so", RTLD_NOW);
        same_place += run(library, 10) == first;
        dlclose(library);
    }
    REQUIRE(same_place > 0);
}

/* Each time, something else has taken the library's last place. */
static void moved(void)
{
    for (int i = 0; i < 20; i++) {
        void *library = dlopen("./first.so", RTLD_NOW);
        size_t page = getpagesize();
        char *place = (char *)((uintptr_t)run(library, 10) / page * page);

        dlclose(library);
        REQUIRE(mmap(place, page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == place);
    }
}

static void copy_into(int copy, const char *source)
{
    REQUIRE(sendfile(copy, open(source, O_RDONLY), NULL, 1 << 20) > 0);
}

static void *load_copy(const char *source)
{
    unlink("copy.so");
    copy_into(open("copy.so", O_WRONLY | O_CREAT, 0700), source);
    return dlopen("./copy.so", RTLD_NOW);
}

static void rebuilt(void)
{
    void *library = load_copy("first.so");

    run(library, 200);
    dlclose(library);
    run(load_copy("other.so"), 100);
}

static void deleted(void)
{
    void *library = load_copy("first.so");

    REQUIRE(unlink("copy.so") == 0);
    run(library, 200);
}

static void in_memory(void)
{
    int file = memfd_create("plugin", 0);
    char path[64];

    copy_into(file, "first.so");
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);

    void *library = dlopen(path, RTLD_NOW);
    close(file);
    run(library, 200);
}

static void left_behind(void)
{
    void *library = dlopen("./first.so", RTLD_LAZY);

    REQUIRE(chdir("/") == 0);
    run(library, 200);
}

static void own_namespace(void)
{
    run(dlmopen(LM_ID_NEWLM, "./first.so", RTLD_NOW), 200);
}

int main(int argc, char **argv)
{
    static const struct target_case cases[] = {
        {"reused", reused},
        {"moved", moved},
        {"rebuilt", rebuilt},
        {"deleted", deleted},
        {"in_memory", in_memory},
        {"left_behind", left_behind},
        {"own_namespace", own_namespace},
        {0},
    };

    return run_case(cases, argc, argv);
}
