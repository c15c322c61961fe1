/* programs.h - imaginary programs, as lists of calls, on which to try a rule for compiling. */
#pragma once

#include <glib.h>

struct function {
    double cost_ms;
    double call_ms; /* interpreted, on average */
    double calls;
};

/* Calls each of `count` functions in turn, `rounds` times over. */
struct phase {
    guint first;
    guint count;
    guint rounds;
};

struct program {
    GArray *functions;
    GArray *phases;
};

/* NULL-ended. */
const char *const *program_names(void);

struct program program_new(const char *name, GRand *random);
void program_clear(struct program *program);
