/* tally.h - adds samples up over the call tree. Results are new arrays. */
#pragma once

#include "model/profile/profile.h"

#define HC_NO_GROUP G_MAXUINT

struct hc_tally {
    struct hc_weight self;   /* of the stacks whose innermost frame is in the group */
    struct hc_weight total;  /* of those with any frame in it, each once however many */
    struct hc_waited waited; /* the part of the total that is waits */
};

static inline bool hc_weight_is_zero(struct hc_weight weight)
{
    return !weight.count && !weight.cpu_ns;
}

static inline double hc_weight_fraction(struct hc_weight part, struct hc_weight whole)
{
    return whole.cpu_ns ? (double)part.cpu_ns / (double)whole.cpu_ns : 0;
}

/* For sorting: the heavier comes first. */
static inline int hc_weight_compare(struct hc_weight a, struct hc_weight b)
{
    return (a.cpu_ns < b.cpu_ns) - (a.cpu_ns > b.cpu_ns);
}

/* For each node, its own samples. */
struct hc_weight *hc_tally_self(const struct hc_profile *profile);

/* For each node, its own samples and its callees'. */
struct hc_weight *hc_tally_below(const struct hc_profile *profile);

/* For each node, the waits among those. NULL if no sample is a wait. */
struct hc_waited *hc_tally_waited_below(const struct hc_profile *profile);

/* A tally for each group. `group_of` gives each node a number below `groups`, or HC_NO_GROUP. */
struct hc_tally *hc_tally_groups(const struct hc_profile *profile, const guint *group_of,
                                 guint groups);

/* A tally for each object. */
struct hc_tally *hc_tally_objects(const struct hc_profile *profile);

/* The samples of each thread, and of each process. */
struct hc_weight *hc_tally_threads(const struct hc_profile *profile);
struct hc_weight *hc_tally_processes(const struct hc_profile *profile);

/* The waits among those. */
struct hc_waited *hc_tally_waited_by_thread(const struct hc_profile *profile);
struct hc_waited *hc_tally_waited_by_process(const struct hc_profile *profile);
