/* example.h - profiles and logs for the tests to work on. */
#pragma once

#include "model/profile/load.h"
#include "model/profile/log_writer.h"

/* Fills an empty window with some of everything that it can hold, with hostile names. */
void grow(struct hc_catalog *catalog, struct hc_window *window, GRand *random);

/* The machine code of every compile that grow() marks as done. */
GBytes *example_code(void);

/* Grows `profile` a few times, flushing after each, and ends it. */
GByteArray *record_run(struct hc_profile *profile, guint32 seed);

/* A log of `ops`, each "name,argument,...", in one journal. The list ends with NULL. */
GByteArray *log_of(const char *const *ops);

/* Returns NULL on failure. */
struct hc_profile *load_bytes(const guint8 *bytes, size_t size, GError **error);

void save(const char *path, const GByteArray *log);

/* Limits the address space, as `ulimit -v` does, and lifts the limit. */
void allow_only_more_memory(size_t bytes);
void allow_any_memory(void);
