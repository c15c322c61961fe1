/*
 * sample.h - sends one of the calling thread's samples on, wherever its stack came from.
 *
 * Signals: every call may run in a handler, and may set errno.
 */
#pragma once

#include "base/frame.h"
#include "target/clock/clock.h"

struct hc_taken_sample {
    struct hc_clock_reading reading;
    const struct hc_frame *innermost_first;
    int depth; /* 0 for time outside guest code */
    enum hc_stack_end end;
    bool is_by_hand;
};

/* To the collector alone. */
void hc_sample_log(const struct hc_taken_sample *sample);

/* To the collector and the ledger. */
void hc_sample_record(const struct hc_taken_sample *sample);

/* Logs time as the compiler's, which charges nothing. */
void hc_sample_record_compiler(struct hc_clock_reading reading);

/* Counts it for the compiled code on its stack. hc_sample_record() does this itself. */
void hc_sample_time_compiled(const struct hc_taken_sample *sample);
