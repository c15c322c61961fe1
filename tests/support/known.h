/* known.h - profiles whose every figure is known, sampled at 250 Hz. */
#pragma once

#include "model/profile/log_writer.h"
#include "model/profile/profile.h"

#include <stdio.h>

enum { KNOWN_PERIOD_NS = 4000000 };

/* A finished run of "demo", with one thread and no samples. It lives until the test ends. */
struct hc_profile *known_empty_profile(void);

/* 500 samples: 60% in parse, 30% in a recursive walk, 10% in main. Only parse fired. */
struct hc_profile *known_profile(void);

const struct hc_object *known_object(struct hc_profile *profile, const char *name);
void known_charge(struct hc_profile *profile, const struct hc_object *object, double charge,
                  double share);
const struct hc_compile *known_compile(struct hc_profile *profile, const struct hc_compile *like);
void known_freed(struct hc_profile *profile, const struct hc_compile *compile, guint64 time_ns);

static inline struct hc_weight known_weight(guint64 samples)
{
    return (struct hc_weight){samples, samples * KNOWN_PERIOD_NS};
}

/* A frame of the object that is like `like`. `caller` may be NULL. */
const struct hc_node *known_call(struct hc_profile *profile, const struct hc_node *caller,
                                 const struct hc_object *like, guint32 line);

/* Adds samples to the last thread, and their time to the run. */
void known_row(struct hc_profile *profile, const struct hc_node *node, struct hc_weight weight);

/* The same for the stack "outer|...|inner". */
void known_samples(struct hc_profile *profile, const char *stack, guint64 count,
                   enum hc_stack_end end);

/* What a command of the program prints for the file "log", less the headline. It must succeed. */
const char *known_view(const char *arguments);

void known_write_log_to(const char *path, struct hc_profile *profile);

/* Writes the file "log". */
void known_write_log(struct hc_profile *profile);

/* A log that is written as its profile grows. A flush, and its untimed samples, come at the end of
 * the run so far. */
struct known_log {
    struct hc_profile *profile;
    struct hc_log_writer *writer;
    FILE *file;
    guint64 flushed_ns;
};

struct known_log known_log_open(const char *path, struct hc_profile *profile);
void known_log_flush(struct known_log *log);
void known_log_end(struct known_log *log);
