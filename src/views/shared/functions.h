/* functions.h - adds samples up by function. */
#pragma once

#include "model/profile/tally.h"

/*
 * A compiler's copies of a function are one function, where their source line shows them to be.
 * All the code that a JIT compiled from it is a second, which repeats its heat and triggers.
 */
struct hc_function {
    const struct hc_object *object; /* the first of the copies */
    struct hc_tally tally;
    /* A Python function's time as the innermost such on the stack, in two parts. */
    struct hc_weight interpreting, native;
    double heat;
    guint triggers;
    guint64 first_trigger_ns;
    enum hc_cause first_cause;
    bool repeats; /* an earlier function of the array has this same heat and these triggers */
};

/* For a hash table of objects in which a function's copies are one key. */
guint hc_function_hash(const void *key);
gboolean hc_function_equal(const void *left, const void *right);

/* A new array of the functions that were sampled or have fired, by falling self time. */
GArray *hc_functions_of(const struct hc_profile *profile);

/* New arrays that give, for each object or node, the index of the object that is its function. */
guint *hc_functions_by_object(const struct hc_profile *profile);
guint *hc_functions_by_node(const struct hc_profile *profile);

struct hc_compiled_function {
    struct hc_function source;
    struct hc_weight compiled; /* in the code compiled from it, and the helpers that it calls */
    GPtrArray *attempts;       /* struct hc_compile, in the order of their outcomes */
};

/* A new array of the functions that a JIT tried to compile, by falling self time of both kinds. */
GArray *hc_compiled_functions_of(const struct hc_profile *profile);
