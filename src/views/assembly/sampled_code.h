/* sampled_code.h - sorts a function's own samples by piece of machine code, and by address. */
#pragma once

#include "model/profile/profile.h"

struct hc_hit {
    guint64 address;
    struct hc_weight weight;
    guint32 line; /* that the run found for it, as in struct hc_node */
};

/* A native function, or the code of one compile. */
struct hc_sampled_code {
    const struct hc_object *object;
    const struct hc_compile *compile; /* NULL for native code */
    const char *inlined;              /* if the samples are only those of this inlined function */
    struct hc_weight weight;
    GArray *hits; /* struct hc_hit, by address */
};

/* Why a sample is in no code. */
enum hc_miss { HC_MISS_NO_ADDRESS, HC_MISS_NO_CODE, HC_MISS_INTERPRETED, HC_MISSES };

struct hc_code_samples {
    GPtrArray *codes; /* struct hc_sampled_code, the busiest first */
    struct hc_weight missed[HC_MISSES];
};

/* Takes the samples that end in a function with one of `names`, or in code inlined from one. */
struct hc_code_samples hc_code_samples_of(const struct hc_profile *profile, GHashTable *names);
void hc_code_samples_clear(struct hc_code_samples *samples);
