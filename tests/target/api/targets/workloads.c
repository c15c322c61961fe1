/* workloads.c - work whose profile is known, in a program that has never heard of the library. */
#include "support/target.h"

#include <pthread.h>

BURNER(heavy)
BURNER(medium)
BURNER(light)

static KEEP void one_round(void)
{
    double ms = 0.5 + drand48() * 1.5; /* uneven, so as not to keep step with the sampler */

    heavy(6 * ms);
    medium(3 * ms);
    light(ms);
    STAY_ON_STACK();
}

static void split(void)
{
    while (thread_ms() < 2000)
        one_round();
}

static void *run_heavy(void *unused)
{
    heavy(480);
    return unused;
}

static void *run_medium(void *unused)
{
    medium(240);
    return unused;
}

/* The same split, a thread for each part. */
static void threads(void)
{
    pthread_t first;
    pthread_t second;

    REQUIRE(pthread_create(&first, NULL, run_heavy, NULL) == 0);
    REQUIRE(pthread_create(&second, NULL, run_medium, NULL) == 0);
    light(80);
    REQUIRE(pthread_join(first, NULL) == 0 && pthread_join(second, NULL) == 0);
}

static KEEP void descend(int frames)
{
    if (frames > 1)
        descend(frames - 1);
    else
        heavy(300);
    STAY_ON_STACK();
}

static void deep(void)
{
    descend(1000);
}

static void too_deep(void)
{
    descend(1030);
}

int main(int argc, char **argv)
{
    static const struct target_case cases[] = {
        {"split", split}, {"threads", threads}, {"deep", deep}, {"too_deep", too_deep}, {0},
    };

    return run_case(cases, argc, argv);
}
