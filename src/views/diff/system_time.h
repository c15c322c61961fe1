/*
 * system_time.h - how much of a function's time may be system time, in a run whose clock samples
 * that, when the other run's clock does not. The kernel gives only the run's total.
 */
#pragma once

#include "views/diff/noise.h"
#include "views/diff/pairs.h"

struct hc_system_time {
    double seconds;         /* at most */
    double in_system_calls; /* the part that libc's system calls account for */
};

/* `pairs` holds struct hc_pair. Only the run `side` samples system time, of which the kernel has
 * `counted` so much.
 */
struct hc_system_time hc_system_time_locate(const GArray *pairs, enum hc_side side,
                                            struct hc_measure counted);

/* `function` may be NULL. */
double hc_system_time_most_in(struct hc_system_time time, const struct hc_object *function);
