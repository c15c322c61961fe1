/* thread_files.h - what /proc/PID/task/TID says of a thread. Nothing here disturbs it. */
#pragma once

#include "channel/records.h"
#include "collector/waits/time_split.h"

#include <sys/types.h>

/* Keeps the files that are read often open, while descriptors are plenty. */
struct hc_thread_files {
    pid_t pid;
    pid_t tid;
    int schedstat;
    int system_call;
};

struct hc_thread_status {
    char name[HC_THREAD_NAME_BYTES];
    char state;       /* as ps shows it */
    uint64_t born_ns; /* of hc_monotonic_ns(), to within 5 ms */
};

/* Where a thread has stopped. */
struct hc_blocked_call {
    long number; /* -1 outside any system call, as in a page fault */
    uintptr_t arguments[2];
    uintptr_t stack_pointer;
    uintptr_t program_counter;
};

enum hc_thread_state_seen { HC_SEEN_AWAKE, HC_SEEN_ASLEEP, HC_SEEN_GONE, HC_SEEN_DENIED };

struct hc_thread_files hc_thread_files_of(pid_t pid, pid_t tid);
void hc_thread_files_close(struct hc_thread_files *files);

/* These two return false if the thread is gone. */
bool hc_read_schedstat(struct hc_thread_files *files, struct hc_schedstat *counts);
bool hc_read_thread_status(const struct hc_thread_files *files, struct hc_thread_status *status);

/* False if that file is absent, or all zeros, as on older kernels with no delay accounting. */
bool hc_schedstat_is_kept(const char *path);

/* Needs the right to attach to the process. HC_SEEN_DENIED sets errno. */
enum hc_thread_state_seen hc_read_blocked_call(struct hc_thread_files *files,
                                               struct hc_blocked_call *call);

/* Why we may not read that process's stacks, in words that the caller frees. */
char *hc_explain_denial(pid_t pid, int error);
