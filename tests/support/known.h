/* known.h - profiles whose every figure is known, sampled at 250 Hz. */
#pragma once

#include "profile/profile.h"

enum { KNOWN_PERIOD_NS = 4000000 };

/* A finished run of "demo", with one thread and no samples. It lives until the test ends. */
struct hc_profile *known_empty_profile(void);

/* 500 samples: 60% in parse, 30% in a recursive walk, 10% in main. Only parse fired. */
struct hc_profile *known_profile(void);

struct hc_object *known_object(struct hc_profile *profile, const char *name);

/* Adds samples of the stack "outer|...|inner" to the last thread, and their time to the run. */
void known_samples(struct hc_profile *profile, const char *stack, guint64 count,
                   enum hc_stack_end end);

/* What a command of the program prints for the file "log", less the headline. It must succeed. */
const char *known_view(const char *arguments);

void known_write_log_to(const char *path, const struct hc_profile *profile);

/* Writes the file "log". */
void known_write_log(const struct hc_profile *profile);
