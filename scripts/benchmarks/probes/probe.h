/* probe.h - what the probes share. Each prints its readings as one JSON object of numbers. */
#pragma once

#include "support/target.h"

#include <stdint.h>

#if __has_include(<valgrind/callgrind.h>)
#include <valgrind/callgrind.h>
#else
#define CALLGRIND_TOGGLE_COLLECT (void)0
#endif

enum { MOST_DEPTH = 128, USUAL_DEPTH = 32 };

/* Calls `leaf` under `depth` distinct functions, a multiple of 32, that keep no frame pointer. */
void descend(int depth, void (*leaf)(void));

/* Sorts `values`. */
double median(double *values, size_t count);

long number_argument(const char *text);

static inline double now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Some tens of microseconds of work in the caller's own frame, with no call and no clock. */
__attribute__((always_inline)) static inline void churn(void)
{
    for (unsigned long i = 0, state = 1; i < 20000; i++) {
        state = state * 1664525U + i;
        __asm__ volatile("" : "+r"(state));
    }
}
