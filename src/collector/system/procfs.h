/* procfs.h - what /proc says of other processes. */
#pragma once

#include "channel/records.h"

#include <glib.h>
#include <sys/types.h>

/* The text of /proc/PID/NAME, to be freed; or NULL. `size` may be NULL. */
char *hc_read_proc_file(pid_t pid, const char *name, size_t *size);

/* The numbered entries of /proc or /proc/PID/task, in an array of pid_t that may be empty. */
GArray *hc_list_pids(const char *folder);

/* Returns false if the process is gone, or /proc hides it. A zombie still has its counts. */
bool hc_read_usage(pid_t pid, struct hc_cpu_usage *usage);

bool hc_process_is_dead(pid_t pid);

/* Each gives 0 if the process is gone. */
pid_t hc_parent_of(pid_t pid);
uint64_t hc_age_ns(pid_t pid);
uint64_t hc_main_stack_top(pid_t pid); /* the stack pointer at the program's first instruction */

/* Changes with each exec. 0 in the midst of one, or if the process is gone. */
uint64_t hc_program_stamp(pid_t pid);

/* The pid that was last given to a process or a thread; 0 if it is unknown. */
pid_t hc_newest_pid(void);

/* What a process calls itself, or 0 unless it is in a pid namespace below that of /proc. */
pid_t hc_inner_pid_of(pid_t pid);

/* An array of pid_t, with parents before their children. It lacks `left_out` and its own. */
GArray *hc_list_descendants(pid_t elder, pid_t left_out);

/*
 * The live processes of the pid namespaces below ours; NULL if /proc may be hiding some.
 * `searched` gets the number of processes that were read to find them.
 */
GHashTable *hc_list_foreign_processes(unsigned *searched);

/* Whether that list is sure to lack the process with this hc_process_key(). */
bool hc_foreign_process_is_dead(GHashTable *list, uint64_t key);

/*
 * False only if /proc shows no live process, forked in the last `age_ms`, that could be a child of
 * `elder` or its orphan. The children of `supervisor` are neither.
 */
bool hc_may_have_young_child(pid_t elder, int age_ms, pid_t supervisor);
