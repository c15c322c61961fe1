/* loop.h - moves records from the sources to the sinks, a window at a time. */
#pragma once

#include "collector/collection.h"
#include "collector/fetch_watch.h"
#include "collector/sinks/sinks.h"
#include "collector/sources/channel_source.h"
#include "collector/sources/drain.h"
#include "collector/sources/exec_watch.h"
#include "collector/sources/pauses.h"
#include "collector/sources/perf_source.h"

struct hc_loop {
    struct hc_collection *job;
    struct hc_symbols *symbols;
    struct hc_drain *drain;
    struct hc_perf_source *perf;      /* NULL until some process is sampled from outside */
    struct hc_exec_watch *exec_watch; /* only under `run`; it then owns `perf` */
    struct hc_recorder recorder;
    struct hc_channel_source source;
    struct hc_pauses pauses;
    struct hc_fetch_watch fetch_watch;
    struct hc_sinks sinks;
    struct hc_tree_state tree;
    int termination; /* a signalfd */
    bool terminated;
    bool time_is_up;
    int finished;               /* an eventfd, for the main thread */
    struct hc_output *messages; /* stderr, until it is closed */
    bool outlived;              /* some process was still running when the report fell due */
    bool reported;

    /* Times since the start. */
    uint64_t now_ns;
    uint64_t last_seen_running_ns;
    uint64_t linger_until_ns;
    uint64_t grace_until_ns;
    uint64_t next_flush_ns;
    uint64_t next_snapshot_ns;

    uint64_t samples_at_snapshot;
    uint64_t records;
    uint64_t records_at_trim;
    uint64_t records_at_flush;
};

/* Takes records and flushes windows until `done` says so, or the loop must stop. */
void hc_loop_work_until(struct hc_loop *loop, bool (*done)(struct hc_loop *loop));

/* Takes the records and deaths that have come, with no wait. */
void hc_loop_catch_up(struct hc_loop *loop);

/* Whether SIGTERM has come, or the duration is over. */
bool hc_loop_must_stop(const struct hc_loop *loop);

/* The time since the start that lies so far ahead. */
uint64_t hc_loop_in_ms(const struct hc_loop *loop, uint64_t milliseconds);

/* Brings the open window's length and CPU time up to date. */
void hc_loop_update_window(struct hc_loop *loop);

/* Hands the open window to the sinks. */
void hc_loop_close_window(struct hc_loop *loop, bool with_charges);

/* Sends what fits of the messages. Once the report is out, it closes both as they are read. */
void hc_loop_send_text(struct hc_loop *loop);

void hc_loop_close_log_when_sent(struct hc_loop *loop, int wait_ms);
bool hc_loop_has_outputs(const struct hc_loop *loop);
void hc_loop_wait_for_readers(struct hc_loop *loop);
