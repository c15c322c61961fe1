/*
 * perf_map_file.h - follows the map of one process, /tmp/perf-PID.map, as it is written.
 *
 * Its lines carry no times. Those that appear between two looks are taken to be evenly spread from
 * the first look to the file's modification time. Times are those of hc_monotonic_ns().
 */
#pragma once

#include "channel/records.h"

#include <glib.h>

struct hc_perf_map_file;

/* `line` has no line ending. */
typedef void hc_perf_map_line_fn(const char *line, void *context);

/* What the file held before this process image began is skipped. */
struct hc_perf_map_file *hc_perf_map_file_new(const struct hc_process_record *process,
                                              uint64_t time_ns, hc_perf_map_line_fn *take_line,
                                              void *context);
void hc_perf_map_file_free(struct hc_perf_map_file *file);

/* Takes the whole lines that had been written by `time_ns`. */
void hc_perf_map_file_read_until(struct hc_perf_map_file *file, uint64_t time_ns);

/* The writer has ended: takes all the rest, even a last line with no ending. */
void hc_perf_map_file_finish(struct hc_perf_map_file *file);

/* Returns a message if the file has been refused since the last call, for the caller to free. */
char *hc_perf_map_file_take_refusal(struct hc_perf_map_file *file);
