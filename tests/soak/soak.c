/*
 * soak.c - threads, forks, plug-ins and code objects that come and go. See scripts/soak.
 *
 * Usage: soak SECONDS PLUGIN...
 * Each plug-in has BUILD_ID as its build id. Copies of them are made in the current folder.
 * Prints its resident kilobytes each second, and at the end the milliseconds in its own ledger.
 */
#include "support/target.h"

#include <dlfcn.h>
#include <hotcharge.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define BUILD_ID "to be replaced.."

enum {
    THREADS_A_ROUND = 8,
    OBJECTS_A_ROUND = 20,
    REST_US = 50000, /* after each round */
    COPIES_KEPT = 100,
    MOST_PLUGIN_BYTES = 1 << 20,
};

static const double PERIOD_MS = 0.2;

static atomic_bool is_over;
static char **plugins;
static int plugin_count;

static BURNER(in_thread);
static BURNER(in_child);

static void *live_briefly(void *unused)
{
    in_thread(0.3);
    return unused;
}

static void *churn_threads(void *unused)
{
    pthread_t threads[THREADS_A_ROUND];

    while (!is_over) {
        for (int i = 0; i < THREADS_A_ROUND; i++)
            REQUIRE(pthread_create(&threads[i], NULL, live_briefly, NULL) == 0);
        for (int i = 0; i < THREADS_A_ROUND; i++)
            REQUIRE(pthread_join(threads[i], NULL) == 0);
        usleep(REST_US);
    }
    return unused;
}

static void *churn_children(void *unused)
{
    for (unsigned round = 0; !is_over; round++) {
        pid_t child = fork();
        int status = 0;

        if (child == 0) {
            in_child(2);
            if (round % 2)
                execl("/bin/true", "true", NULL);
            _exit(0);
        }
        REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
        usleep(REST_US);
    }
    return unused;
}

static void run_plugin(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);

    REQUIRE(plugin);
    ((void (*)(double))dlsym(plugin, "in_plugin"))(1);
    dlclose(plugin);
}

static const char *path_of_copy(long number)
{
    static char path[64];

    snprintf(path, sizeof path, "./plugin-%ld.so", number);
    return path;
}

/* With a build id of its own, it is a binary that the collector has never seen. */
static void copy_plugin(const char *path, long number)
{
    static char bytes[MOST_PLUGIN_BYTES];
    FILE *original = fopen(path, "re");
    FILE *copy = fopen(path_of_copy(number), "we");

    REQUIRE(original && copy);
    size_t size = fread(bytes, 1, sizeof bytes, original);
    char *build_id = memmem(bytes, size, BUILD_ID, strlen(BUILD_ID));
    REQUIRE(build_id);
    memcpy(build_id, &number, sizeof number);
    REQUIRE(fwrite(bytes, 1, size, copy) == size && fclose(copy) == 0 && fclose(original) == 0);
}

static void *churn_plugins(void *unused)
{
    for (long round = 0; !is_over; round++) {
        copy_plugin(plugins[round % plugin_count], round);
        run_plugin(path_of_copy(round));
        run_plugin(path_of_copy(round - round % (COPIES_KEPT / 2))); /* one that comes back */
        unlink(path_of_copy(round - COPIES_KEPT));
        usleep(REST_US);
    }
    return unused;
}

static void compile_and_free(hotcharge_code code)
{
    static const char machine_code[64];
    hotcharge_compile attempt = 0;

    REQUIRE(hotcharge_compile_begin(code, &attempt) == 0);
    REQUIRE(hotcharge_compile_done(attempt, machine_code, sizeof machine_code) == 0);
    REQUIRE(hotcharge_compile_free(attempt) == 0);
}

static void *churn_objects(void *unused)
{
    for (long number = 1; !is_over; number++) {
        hotcharge_code code = 0;
        char name[32];

        snprintf(name, sizeof name, "eval %ld", number);
        REQUIRE(hotcharge_code_register(name, name, 1, &code) == 0);
        REQUIRE(hotcharge_charge(&code, 1, PERIOD_MS) == 0);
        if (number % OBJECTS_A_ROUND < 4)
            compile_and_free(code);
        REQUIRE(hotcharge_code_unregister(code) == 0);
        if (number % OBJECTS_A_ROUND == 0)
            usleep(REST_US);
    }
    return unused;
}

/* The library's first tables are of a fixed size. New code fills them slowly, which is no leak. */
static int make_tables_resident(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; strstr(module->dlpi_name, "libhotcharge") && i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        const void *start = (const void *)(module->dlpi_addr + segment->p_vaddr);

        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            REQUIRE(mlock(start, segment->p_memsz) == 0 && munlock(start, segment->p_memsz) == 0);
    }
    return 0;
}

static long resident_kilobytes(void)
{
    FILE *statm = fopen("/proc/self/statm", "re");
    char line[128];

    REQUIRE(statm && fgets(line, sizeof line, statm));
    fclose(statm);
    return strtol(strchr(line, ' '), NULL, 10) * getpagesize() / 1024;
}

int main(int argc, char **argv)
{
    void *(*const churners[])(void *) = {churn_threads, churn_children, churn_plugins,
                                         churn_objects};
    enum { CHURNERS = sizeof churners / sizeof *churners };
    pthread_t threads[CHURNERS];
    double ms = 0;

    REQUIRE(argc > 2);
    dl_iterate_phdr(make_tables_resident, NULL);
    plugins = argv + 2;
    plugin_count = argc - 2;
    for (int i = 0; i < CHURNERS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, churners[i], NULL) == 0);
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
        sleep(1);
        printf("resident %ld\n", resident_kilobytes());
    }
    is_over = true;
    for (int i = 0; i < CHURNERS; i++)
        pthread_join(threads[i], NULL);
    REQUIRE(hotcharge_stop() == 0 && hotcharge_get("total", &ms) == 0);
    printf("ms %f\n", ms);
    return 0;
}
