/* session.h - joins this process to its collector, and tells that of its exit. */
#pragma once

#include "channel/channel.h"
#include "target/session/environment.h"

/*
 * Joins an ancestor's collector, or starts one if output is wanted. `arguments` may be NULL.
 * Returns false if the process comes too late, as its run's duration is over.
 */
bool hc_session_begin(const struct hc_environment *environment, char **arguments);

/* Lets `hotcharge ctl` reach a process that has no collector. Calls must not overlap. */
void hc_session_offer_control(void);

/* The channel, or the memory that holds the panel in its place; or NULL. */
const struct hc_channel *hc_session_shared_memory(void);

/* What a collector is told of this process. All three are async-signal-safe. */
void hc_session_describe_process(struct hc_process_record *record);
const char *hc_session_command(void);
struct hc_cpu_usage hc_session_cpu_usage(void);

/* For a process that makes an exec, and for the caller once it has failed to. As the three above.
 */
void hc_session_list_exec(pid_t pid);
void hc_session_unlist_exec(void);

/* Before an exec, and with "" after one that failed. Async-signal-safe. */
void hc_session_announce_exec(const char *path);

void hc_session_after_fork(void);
