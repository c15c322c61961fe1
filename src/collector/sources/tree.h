/*
 * tree.h - which processes of the tree still live, and how much CPU time the kernel has counted.
 *
 * Deaths are taken in two steps, with the ring read in between, so that a member outlasts all of
 * its records.
 */
#pragma once

#include "channel/records.h"
#include "collector/sources/member.h"
#include "collector/sources/recorder.h"

#include <sys/resource.h>
#include <sys/types.h>

struct hc_tree;

/* Called with the number of a process image that will send no more. */
typedef void hc_image_end_fn(uint32_t image, void *context);

struct hc_tree *hc_tree_new(struct hc_recorder *recorder, pid_t first_pid,
                            hc_image_end_fn *on_image_end, void *context);
void hc_tree_free(struct hc_tree *tree);

/* Polls as readable once a member has died. */
int hc_tree_descriptor(const struct hc_tree *tree);

/* The member lives until the image's end is announced. An exec ends the image before it. */
struct hc_member *hc_tree_join(struct hc_tree *tree, const struct hc_process_record *record,
                               const struct hc_process *process, uint64_t time_ns);
/* Names the first process, which has not spoken for itself. */
void hc_tree_assume_first(struct hc_tree *tree, const struct hc_process *process);
/* What the first process had used when a recording began is no part of that. */
void hc_tree_leave_out_past(struct hc_tree *tree, const struct hc_cpu_usage *usage);

void hc_tree_exit(struct hc_tree *tree, struct hc_member *member,
                  const struct hc_exit_record *record, uint64_t time_ns);
bool hc_tree_is_first(const struct hc_tree *tree, const struct hc_member *member);

/* The number of the image that runs as `pid`, or 0. */
uint32_t hc_tree_image_of(const struct hc_tree *tree, pid_t pid);

void hc_tree_notice_deaths(struct hc_tree *tree);
void hc_tree_drop_dead(struct hc_tree *tree);

/* Reads the kernel's counts, which a process that is killed takes with it. */
void hc_tree_poll_usage(struct hc_tree *tree);

/* The window learns of each process as it ends. This adds those that go on; see timesheet.h. */
void hc_tree_tell_times(struct hc_tree *tree, bool even_idle);
void hc_tree_keep(const struct hc_tree *tree, struct hc_sweep *sweep);

/* The first process's final count, from the parent that waited for it. */
void hc_tree_reap_first(struct hc_tree *tree, const struct rusage *usage);

/* Takes in children that were never profiled, once a member has waited for them. */
struct hc_cpu_time hc_tree_cpu_time(const struct hc_tree *tree);

struct hc_tree_state {
    unsigned running;  /* members that can be watched, and have neither exited nor died */
    unsigned polled;   /* members whose death hc_tree_descriptor() will not show */
    bool first_exited; /* it sent HC_RECORD_EXIT */
    bool first_died;
    bool first_left_children;
};

struct hc_tree_state hc_tree_state(const struct hc_tree *tree);
