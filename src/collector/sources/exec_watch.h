/*
 * exec_watch.h - finds the processes of a run that lack the library, and has perf sample them.
 *
 * A thread of its own looks, however long naming takes. No perf event is opened until one is found.
 */
#pragma once

#include "collector/sources/perf_source.h"
#include "common/channel_handle.h"

struct hc_exec_watch;

/* The arguments must outlast it. `first_is_barred`: that program has been found beyond reach. */
struct hc_exec_watch *hc_exec_watch_start(const struct hc_channel_handle *channel,
                                          struct hc_symbols *symbols,
                                          const double settings[HC_NUMERIC_SETTINGS],
                                          bool first_is_barred);

/* Frees the source too. */
void hc_exec_watch_stop(struct hc_exec_watch *watch);

/* NULL until some process has needed it. */
struct hc_perf_source *hc_exec_watch_source(const struct hc_exec_watch *watch);

/* Polls as readable once there is a source. Accepts NULL. */
int hc_exec_watch_descriptor(const struct hc_exec_watch *watch);

/* Adds notes of the programs that could not be followed since the last call. Accepts NULL. */
void hc_exec_watch_tell_failures(struct hc_exec_watch *watch, struct hc_notes *notes);
