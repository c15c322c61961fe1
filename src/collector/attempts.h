/* attempts.h - puts the compile attempts of one process image into the profile. */
#pragma once

#include "collector/naming.h"

struct hc_attempts;

/* How an image's attempts ended. Its forks may replace or free that code, even after its end. */
struct hc_outcomes {
    GHashTable *by_id; /* hotcharge_compile -> struct hc_compile; NULL until there is one */
    const struct hc_outcomes *forked_from; /* or NULL */
};

/* All three must outlive the result. */
struct hc_attempts *hc_attempts_new(struct hc_profile *profile, struct hc_code_map *code,
                                    struct hc_outcomes *outcomes);
void hc_attempts_free(struct hc_attempts *attempts);

/* Code with a piece missing, or too much for the memory set aside, is logged without its bytes. */
void hc_attempts_add_bytes(struct hc_attempts *attempts, const struct hc_code_bytes_record *record);

/* Returns false for an attempt that has already ended. */
bool hc_attempts_end(struct hc_attempts *attempts, const struct hc_compile_record *record,
                     uint64_t time_ns);

void hc_attempts_free_code(struct hc_attempts *attempts, uint64_t compile, uint64_t time_ns);
