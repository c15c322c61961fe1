/* print.h - a log's traces, as text for people and as JSON for programs. */
#pragma once

#include "views/traces/traces.h"

#include <stdio.h>

/* Which traces to show. Those that were loaded with their operations show them. */
struct hc_trace_choice {
    size_t most_rows;
    const guint64 *id;   /* or NULL for any */
    enum hc_stage stage; /* or HC_STAGES for all */
};

static inline bool hc_trace_is_chosen(const struct hc_trace *trace,
                                      const struct hc_trace_choice *choice)
{
    return !choice->id || *choice->id == trace->id;
}

static inline bool hc_stage_is_chosen(enum hc_stage stage, const struct hc_trace_choice *choice)
{
    return choice->stage == HC_STAGES || choice->stage == stage;
}

/* Text is fitted and coloured if `stream` is a terminal. The caller checks it for errors. */
void hc_traces_print(const struct hc_traces *traces, const struct hc_trace_choice *choice,
                     FILE *stream);
void hc_traces_print_json(const struct hc_traces *traces, const struct hc_trace_choice *choice,
                          FILE *stream);
