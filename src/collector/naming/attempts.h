/* attempts.h - puts the compile attempts of one process image into the profile. */
#pragma once

#include "collector/naming/naming.h"
#include "model/profile/window.h"

struct hc_attempts;

/* How an image's attempts ended. Its forks may replace or free that code, even after its end. */
struct hc_outcomes;

/* `forked_from` may be NULL. */
struct hc_outcomes *hc_outcomes_new(struct hc_outcomes *forked_from);
void hc_outcomes_release(struct hc_outcomes *outcomes);
void hc_outcomes_keep(const struct hc_outcomes *outcomes, struct hc_sweep *sweep);

/* All four must outlive the result. */
struct hc_attempts *hc_attempts_new(struct hc_catalog *catalog, struct hc_window *window,
                                    struct hc_code_map *code, struct hc_outcomes *outcomes);
void hc_attempts_free(struct hc_attempts *attempts);

/* Code with a piece missing, or too much for the memory set aside, is logged without its bytes. */
void hc_attempts_add_bytes(struct hc_attempts *attempts, const struct hc_code_bytes_record *record);

/* Returns false for an attempt that has already ended. */
bool hc_attempts_end(struct hc_attempts *attempts, const struct hc_compile_record *record,
                     uint64_t time_ns);

void hc_attempts_free_code(struct hc_attempts *attempts, uint64_t compile, uint64_t time_ns);
