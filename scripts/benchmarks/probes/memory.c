/*
 * memory OTHERS WAVES - in each wave, the main thread and OTHERS new ones work for a few samples at
 * depth 32. Prints the memory in use at the last wave's height, and its growth after the first
 * third.
 */
#include "probe.h"

#include <pthread.h>

enum { MOST_OTHERS = 256, WORK_MS = 12 };

static pthread_barrier_t barrier;

static long kilobytes(const char *key)
{
    char text[4096] = "";
    FILE *file = fopen("/proc/self/smaps_rollup", "r");

    REQUIRE(file && fread(text, 1, sizeof text - 1, file) > 0);
    fclose(file);

    const char *line = strstr(text, key);
    REQUIRE(line);
    return strtol(line + strlen(key), NULL, 10);
}

static KEEP void work(void)
{
    burn(WORK_MS);
    pthread_barrier_wait(&barrier);
}

static void *work_and_stay(void *unused)
{
    descend(USUAL_DEPTH, work);
    pthread_barrier_wait(&barrier);
    return unused;
}

struct usage {
    long resident_kb;
    long private_kb;
};

static struct usage run_wave(long others)
{
    pthread_t threads[MOST_OTHERS];

    for (long i = 0; i < others; i++)
        REQUIRE(pthread_create(&threads[i], NULL, work_and_stay, NULL) == 0);
    descend(USUAL_DEPTH, work);

    struct usage usage = {kilobytes("\nRss:"), kilobytes("\nAnonymous:")};
    pthread_barrier_wait(&barrier);
    for (long i = 0; i < others; i++)
        pthread_join(threads[i], NULL);
    return usage;
}

int main(int argc, char **argv)
{
    struct usage early = {0};
    struct usage last = {0};

    REQUIRE(argc == 3);
    const long others = number_argument(argv[1]);
    const long waves = number_argument(argv[2]);
    REQUIRE(others <= MOST_OTHERS && pthread_barrier_init(&barrier, NULL, others + 1) == 0);

    for (long wave = 0; wave < waves; wave++) {
        last = run_wave(others);
        if (wave == waves / 3)
            early = last;
    }
    printf("{\"resident_kb\": %ld, \"private_kb\": %ld, \"growth_kb\": %ld}\n", last.resident_kb,
           last.private_kb, last.private_kb - early.private_kb);
    return 0;
}
