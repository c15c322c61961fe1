/*
 * timesheet.h - divides what one pid has used among the programs that it runs, and tells the open
 * window. The kernel's counts carry on across exec, so each program gets the difference.
 */
#pragma once

#include "collector/sources/recorder.h"

/* All that a pid had used by some time since the start. */
struct hc_cpu_reading {
    uint64_t time_ns;
    struct hc_cpu_time cpu;
};

struct hc_timesheet {
    struct hc_recorder *recorder;
    const struct hc_process *process; /* NULL unless it is open */
    struct hc_cpu_reading told;       /* how far windows know of it */
    bool may_only_exec;               /* a fork, of which no window has been told */
    bool is_sampled;
    bool is_presumed; /* the process is known only from the exec that began it */

    /* An exec whose program has not been heard from. */
    char *next_path; /* or NULL */
    struct hc_cpu_reading at_exec;
};

/* A fork's child or a new program has spoken. Any that came before it on this pid has ended. */
void hc_timesheet_open(struct hc_timesheet *timesheet, const struct hc_process *process,
                       struct hc_cpu_reading now, bool is_fork);

/* The process is about to exec `path`; or, if that is empty, has failed to. */
void hc_timesheet_exec(struct hc_timesheet *timesheet, const char *path, struct hc_cpu_reading now);

/* Tells of a process that goes on. Unless `even_idle`, only if it has used CPU time. */
void hc_timesheet_tell(struct hc_timesheet *timesheet, struct hc_cpu_reading now, bool even_idle);

/* `uncounted_ns` is the most CPU time that it may have used since `last`, its teardown apart. */
void hc_timesheet_close(struct hc_timesheet *timesheet, struct hc_cpu_reading last,
                        uint64_t page_faults, uint64_t uncounted_ns);

void hc_timesheet_clear(struct hc_timesheet *timesheet);
