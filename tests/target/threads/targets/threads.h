/* threads.h - starts and joins a target's threads. */
#pragma once

#include "support/target.h"

#include <pthread.h>

static inline pthread_t start(const pthread_attr_t *attributes, void *(*routine)(void *))
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, attributes, routine, NULL) == 0);
    return thread;
}

static inline void *join(pthread_t thread)
{
    void *result = NULL;

    REQUIRE(pthread_join(thread, &result) == 0);
    return result;
}

/* Each case spends 200 ms here. */
static BURNER(work);

static inline void *do_work(void *unused)
{
    work(200);
    return unused;
}
