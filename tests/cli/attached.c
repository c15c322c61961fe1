/* attached.c - a program for `hotcharge attach` to find running. Each case waits for the file "go".
 */
#include "support/seccomp.h"
#include "support/target.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

BURNER(before)
BURNER(heavy)
BURNER(medium)
BURNER(light)

static void await_go(void)
{
    close(creat("ready", 0666));
    while (access("go", F_OK) != 0)
        REQUIRE(usleep(5000) == 0);
}

static void split(void)
{
    before(150);
    await_go();
    heavy(240);
    medium(120);
    light(40);
}

static void *work_in_thread(void *unused)
{
    pthread_setname_np(pthread_self(), "latecomer");
    heavy(100);
    return unused;
}

static void work_in_library(void)
{
    void (*plugged)(double ms) = dlsym(dlopen("./plugin.so", RTLD_NOW), "plugged");

    REQUIRE(plugged);
    plugged(100);
}

static void after_exec(void)
{
    light(100);
}

/* The elder has a past, which its parent is told of when it ends. */
static void family(void)
{
    pthread_t thread;

    if (fork() == 0) {
        before(150);
        await_go();
        medium(100);
        _exit(0);
    }
    wait(NULL);
    REQUIRE(pthread_create(&thread, NULL, work_in_thread, NULL) == 0);
    pthread_join(thread, NULL);
    if (fork() == 0) {
        work_in_library();
        execl("./target", "./target", "after_exec", NULL);
    }
    wait(NULL);
}

enum { CROWD = 300 };
static pthread_barrier_t start;

static void *work_in_crowd(void *is_busy)
{
    pthread_barrier_wait(&start);
    if (is_busy)
        heavy(50);
    return NULL;
}

static void crowd(void)
{
    pthread_t threads[CROWD];

    pthread_barrier_init(&start, NULL, CROWD + 1);
    for (int i = 0; i < CROWD; i++)
        REQUIRE(pthread_create(&threads[i], NULL, work_in_crowd, i % 75 == 74 ? &start : NULL) ==
                0);
    await_go();
    pthread_barrier_wait(&start);
    for (int i = 0; i < CROWD; i++)
        pthread_join(threads[i], NULL);
}

KEEP void read_zeros(void)
{
    static char zeros[1 << 20];
    int source = open("/dev/zero", O_RDONLY);

    for (double end = thread_ms() + 200; thread_ms() < end;)
        REQUIRE(read(source, zeros, sizeof zeros) > 0);
}

static void in_kernel(void)
{
    await_go();
    read_zeros();
}

static void deep(void)
{
    volatile char large[100 << 10];

    for (size_t i = 0; i < sizeof large; i++)
        large[i] = 1;
    await_go();
    heavy(100);
    STAY_ON_STACK();
}

/* Its map is older than the profile. */
static void generated(void)
{
    static const unsigned char count_down[] =
#ifdef __x86_64__
        {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};
#else
        {0x00, 0x04, 0x00, 0xf1, 0xe1, 0xff, 0xff, 0x54, 0xc0, 0x03, 0x5f, 0xd6};
#endif
    char *code = mmap(NULL, sizeof count_down, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char path[64];

    memcpy(code, count_down, sizeof count_down);
    __builtin___clear_cache(code, code + sizeof count_down);
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());

    FILE *map = fopen(path, "w");
    fprintf(map, "%lx %zx count_down\n", (unsigned long)code, sizeof count_down);
    fclose(map);
    usleep(100000);
    await_go();
    for (double end = thread_ms() + 100; thread_ms() < end;)
        ((void (*)(long))code)(1000000);
    heavy(100);
    usleep(300000);
}

/* Works a third of the time, until the file "stop" is there. */
static void endless(void)
{
    close(creat("ready", 0666));
    while (access("stop", F_OK) != 0) {
        heavy(5);
        REQUIRE(usleep(10000) == 0);
    }
}

/* Under scripts/sanitize, the search for leaks at exit would be profiled, with cut stacks. */
__attribute__((visibility("default"))) int __lsan_is_turned_off(void)
{
    return 1;
}

int main(int argc, char **argv)
{
    static const struct target_case cases[] = {
        {"split", split}, {"family", family},       {"after_exec", after_exec},
        {"crowd", crowd}, {"in_kernel", in_kernel}, {"generated", generated},
        {"deep", deep},   {"endless", endless},     {0},
    };

    if (argc > 3 && strcmp(argv[1], "refusing_perf") == 0) {
        REQUIRE(refuse_call(SYS_perf_event_open, strtoul(argv[2], NULL, 10)));
        execvp(argv[3], argv + 3);
    }
    return run_case(cases, argc, argv);
}
