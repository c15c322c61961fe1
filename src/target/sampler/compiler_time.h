/*
 * compiler_time.h - tells which of a thread's samples are the compiler's.
 *
 * Those in a callback are. Those after hotcharge_compile_begin() are too, unless the thread has
 * only queued the compile, which cannot be seen at once. So they are held until it is known:
 *
 *   the thread ends the attempt itself                          the compiler's
 *   another thread ends it                                      the guest's
 *   the guest frame that began it returns, or changes line      the guest's, and all that follow
 *   guest code runs, and the callback that began it is over     the same
 *   guest code has been running for a second                    the same
 *   no guest code has run for two seconds                       the compiler's, so far
 *   thirty seconds have passed                                  those that follow are the guest's
 *
 * Signals: every function may run in a handler.
 * Threads: all state is the calling thread's own, shared with its handler, except where marked.
 */
#pragma once

#include "hotcharge.h"
#include "target/sampler/sample.h"

enum { HC_MOST_HELD_SAMPLES = 512, HC_MOST_HELD_FRAMES = 8 * HC_MOST_FRAMES };

struct hc_held_sample {
    struct hc_taken_sample sample;
    uint64_t attempt; /* the last that had been begun */
    uint32_t resets;
};

/* A thread numbers its attempts from 1. */
struct hc_compiler_time {
    _Atomic uint64_t newest_open; /* or 0; any thread may write these two */
    _Atomic bool one_ended_elsewhere;
    _Atomic uint64_t last_queued; /* the thread has gone on from this and all before it */
    _Atomic bool is_being_changed;

    /* Of the last attempt begun. */
    uint64_t attempt;
    bool began_in_callback;
    const struct hotcharge_stack *shadow;
    size_t depth;
    struct hotcharge_frame top;
    uint64_t waited_ns;
    bool guest_has_run;

    uint64_t held_ns;
    int held_count;
    int frame_count;
    struct hc_held_sample held[HC_MOST_HELD_SAMPLES];
    struct hc_frame frames[HC_MOST_HELD_FRAMES];
};

/* Gives the thread its state, or with NULL takes it away. All before `held` must be 0. */
void hc_compiler_time_use(struct hc_compiler_time *state);

/* Returns the attempt's number. `shadow` is the thread's shadow stack, or NULL, here and below. */
uint64_t hc_compiler_time_begin(const struct hotcharge_stack *shadow);

/* For an attempt that this thread began and ends. False if it turned out to be queued. */
bool hc_compiler_time_end(uint64_t attempt, const struct hotcharge_stack *shadow);

/* Whether the thread may be at work on an attempt. */
bool hc_compiler_time_is_open(void);

/* Records the sample, or holds it. */
void hc_compiler_time_sort(const struct hc_taken_sample *sample,
                           const struct hotcharge_stack *shadow);
void hc_compiler_time_sort_payment(const struct hc_taken_sample *sample);

/* No sample can be taken in the handler, so a callback there is timed, and later samples pay less.
 */
void hc_compiler_time_add_unsampled(uint64_t cpu_ns, const struct hc_clock *clock);
struct hc_clock_reading hc_compiler_time_deduct(struct hc_clock_reading reading);

/* Decides on what is held, as no outcome will come. */
void hc_compiler_time_flush(void);

/* What is held is the parent's. */
void hc_compiler_time_after_fork(void);
