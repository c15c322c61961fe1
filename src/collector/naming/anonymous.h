/*
 * anonymous.h - names one process image's code that lies in no file, from its perf map.
 *
 * No sample waits for its name. An address that the map does not have yet gets a provisional node,
 * which is logged as anonymous code and renamed by the first line that covers the address.
 * Times are those of hc_monotonic_ns().
 */
#pragma once

#include "channel/records.h"
#include "model/profile/window.h"

struct hc_anonymous_code;

/* `forked_from` may be NULL. The child starts with the names that it had. */
struct hc_anonymous_code *hc_anonymous_code_new(struct hc_catalog *catalog,
                                                struct hc_window *window,
                                                const struct hc_process_record *process,
                                                uint64_t time_ns,
                                                struct hc_anonymous_code *forked_from);
void hc_anonymous_code_release(struct hc_anonymous_code *code);

/* The node for a frame at `address`, by the name that it had at `time_ns`. */
const struct hc_node *hc_anonymous_code_node(struct hc_anonymous_code *code,
                                             const struct hc_node *parent, uint64_t address,
                                             enum hc_stack_end end, uint64_t time_ns);

/* Looks for the names that are still missing. */
void hc_anonymous_code_catch_up(struct hc_anonymous_code *code, uint64_t time_ns);

/* The same, once the image has ended. */
void hc_anonymous_code_finish(struct hc_anonymous_code *code);

void hc_anonymous_code_keep(const struct hc_anonymous_code *code, struct hc_sweep *sweep);
