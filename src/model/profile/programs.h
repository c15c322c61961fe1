/*
 * programs.h - the kernel's figures, added up for each process or each program.
 *
 * The tree's CPU time is more than its processes' own, as only a parent learns what it took to end
 * one. That rest is shared out in proportion to their `end_ns`, and nobody gets more than that.
 */
#pragma once

#include "model/profile/profile.h"

enum { HC_MOST_TOTALS_PROGRAMS = 1000 };

/* The program that stands for the coldest, past that limit. */
#define HC_NAME_OTHER_PROGRAMS "[other programs]"

/* Times are in seconds. */
struct hc_spending {
    const struct hc_process *process; /* NULL in a program's row */
    const char *program;
    guint64 runs;    /* 0 for a fork that only execs */
    bool is_counted; /* by the kernel, at least in part; otherwise `cpu` is the sampled time */
    double cpu;
    double user;
    double system;
    double wall;
    double shared; /* a part of all those */
    struct hc_weight sampled;
};

struct hc_spendings {
    GArray *rows;      /* the most CPU time first */
    double whole;      /* the tree's CPU time; or with no count of it, the rows' */
    double shared;     /* the part of it that was shared out */
    double estimated;  /* the part that is known only from samples */
    double unassigned; /* the part that is in no row */
    bool is_counted;   /* whether any row is */
    bool is_of_many;   /* whether the run is better told by its programs than as one process */
};

struct hc_spendings hc_spendings_by_process(const struct hc_profile *profile);
struct hc_spendings hc_spendings_by_program(const struct hc_profile *profile);
void hc_spendings_clear(struct hc_spendings *spendings);

static inline struct hc_spending *hc_spending_at(const struct hc_spendings *spendings, guint index)
{
    return &g_array_index(spendings->rows, struct hc_spending, index);
}

/* For totals: leaves one time for each process that the sweep keeps, and one for each program. */
void hc_programs_fold(struct hc_profile *totals, const struct hc_sweep *sweep);
