/* crowd BATCHES - 64 threads each format, sort and hash that many batches, and share one lock. */
#include "support/target.h"

#include <pthread.h>

enum { THREADS = 64, WORDS = 2000, WORD_BYTES = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned long checksum;
static long batches;

static int alphabetically(const void *left, const void *right)
{
    return strcmp(left, right);
}

static KEEP unsigned long hash_of_batch(unsigned *seed)
{
    char(*words)[WORD_BYTES] = calloc(WORDS, WORD_BYTES);
    unsigned long hash = 0;

    REQUIRE(words);
    for (int i = 0; i < WORDS; i++)
        snprintf(words[i], WORD_BYTES, "%x", rand_r(seed));
    qsort(words, WORDS, WORD_BYTES, alphabetically);
    for (int i = 0; i < WORDS; i++)
        hash = hash * 31 + strtoul(words[i], NULL, 16);
    free(words);
    return hash;
}

static void *work(void *first_seed)
{
    unsigned seed = (unsigned long)first_seed;

    for (long batch = 0; batch < batches; batch++) {
        unsigned long hash = hash_of_batch(&seed);

        pthread_mutex_lock(&lock);
        checksum += hash;
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];

    REQUIRE(argc == 2);
    batches = strtol(argv[1], NULL, 10);
    for (long i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, work, (void *)i) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("%lx\n", checksum);
    return 0;
}
