/*
 * soak.c - threads, forks and plug-ins that come and go for as long as asked. See scripts/soak.
 *
 * Usage: soak SECONDS PLUGIN...
 * Prints its resident kilobytes each second, and at the end the milliseconds in its own ledger.
 */
#include "support/target.h"

#include <dlfcn.h>
#include <hotcharge.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/wait.h>

enum { THREADS_A_ROUND = 8 };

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
        usleep(5000);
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
        usleep(20000);
    }
    return unused;
}

static void *churn_plugins(void *unused)
{
    for (int round = 0; !is_over; round++) {
        void *plugin = dlopen(plugins[round % plugin_count], RTLD_NOW);

        REQUIRE(plugin);
        ((void (*)(double))dlsym(plugin, "in_plugin"))(1);
        dlclose(plugin);
        usleep(3000);
    }
    return unused;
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
    void *(*const churners[])(void *) = {churn_threads, churn_children, churn_plugins};
    enum { CHURNERS = sizeof churners / sizeof *churners };
    pthread_t threads[CHURNERS];
    double ms = 0;

    REQUIRE(argc > 2);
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
