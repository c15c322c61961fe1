/*
 * restack.h - gives a Python program's stacks in one of three styles.
 *
 * Logs and totals hold mixed stacks. The other styles are new nodes in the same catalog.
 */
#pragma once

#include "model/profile/profile.h"

enum hc_stack_style {
    HC_STACKS_SCRIPT, /* Python's functions, their host, and the libraries that they call */
    HC_STACKS_MIXED,  /* every frame */
    HC_STACKS_NATIVE, /* all but Python's functions */
    HC_STACK_STYLES,
};
extern const char *const hc_stack_style_names[HC_STACK_STYLES];

/* In script stacks, the object for the interpreter's time outside any Python function. */
#define HC_NAME_INTERPRETER "[interpreter]"

/* It remembers nodes, so it must forget them before a sweep, and when any of them gets a name. */
struct hc_restacker;

struct hc_restacker *hc_restacker_new(struct hc_catalog *catalog, enum hc_stack_style style);
void hc_restacker_free(struct hc_restacker *restacker);
void hc_restacker_forget(struct hc_restacker *restacker);

/* Moves each of an array of samples to its stack in the restacker's style. */
void hc_restack(struct hc_restacker *restacker, GArray *samples);
void hc_restack_waits(struct hc_restacker *restacker, GArray *waits);
