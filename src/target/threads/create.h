/* create.h - starts each new thread with a record and a clock. */
#pragma once

#include "target/base/libc.h"

/* As pthread_create() and thrd_create(). */
int hc_create_thread(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                     void *argument, bool is_ours);
int hc_create_c11_thread(thrd_t *id, thrd_start_t routine, void *argument);

/* Starts a detached thread of our own, with every signal blocked. Returns 0 or an errno value. */
int hc_start_own_thread(void *(*routine)(void *));
