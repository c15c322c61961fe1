/*
 * member.h - one pid of the tree, from its fork to its death, through any number of execs: what the
 * kernel has counted for it, and what has been sampled since.
 */
#pragma once

#include "channel/records.h"
#include "collector/sources/timesheet.h"
#include "collector/system/clock.h"

#include <sys/types.h>

struct hc_member {
    pid_t pid;
    pid_t parent_pid;
    uint64_t key;   /* hc_process_key() */
    uint32_t image; /* 0 if none has been heard from */
    int pidfd;      /* -1 if the member is polled, or foreign */
    bool foreign;
    bool exited;
    bool dead;
    bool end_is_unknown; /* it had gone when we first heard of it, and no record says when */
    bool survived;       /* it was running when the first process ended, or began later */
    struct hc_cpu_time own;
    struct hc_cpu_time children;        /* those it has waited for */
    struct hc_cpu_time own_before;      /* what it had used when it was attached to */
    struct hc_cpu_time children_before; /* the same */
    uint64_t counted_at_ns;
    uint64_t sampled_since_ns;
    uint64_t died_at_ns; /* 0 if it was not seen to */
    struct hc_timesheet timesheet;
};

struct hc_cpu_time hc_member_own_time(const struct hc_member *member);

/* Takes in a count of the kernel's, unless a larger one is known. */
void hc_member_count(struct hc_member *member, const struct hc_cpu_usage *usage);
void hc_member_poll_usage(struct hc_member *member);
struct hc_cpu_reading hc_member_reading(const struct hc_member *member,
                                        const struct hc_cpu_usage *usage, uint64_t time_ns);

void hc_member_add_sample(struct hc_member *member, uint64_t time_ns, uint64_t cpu_ns);
void hc_member_exec(struct hc_member *member, const struct hc_exec_record *record,
                    uint64_t time_ns);
void hc_member_exit(struct hc_member *member, const struct hc_exit_record *record,
                    uint64_t time_ns);

/* For one whose last count is not known. */
void hc_member_close_timesheet(struct hc_member *member);
