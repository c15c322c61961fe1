/*
 * frame_roles.h - what a frame of a Python program is doing, as told by it and its callers.
 *
 * The interpreter's file also holds builtins, such as sort and re. Only names tell those from the
 * interpreter's own helpers, and a stripped file has few, so that part is an estimate.
 */
#pragma once

#include "model/profile/profile.h"

enum hc_role {
    HC_ROLE_START,       /* the C library's frames at the root of a process or thread */
    HC_ROLE_HOST,        /* other native code that the interpreter did not call */
    HC_ROLE_SCRIPT,      /* a Python function */
    HC_ROLE_INTERPRETER, /* it runs a script, starts or shuts down */
    HC_ROLE_BUILTIN,     /* a native function that a script called, in the interpreter's file */
    HC_ROLE_LIBRARY,     /* an extension, or a library */
    HC_ROLE_SERVICE,     /* the interpreter, at work for a library */
};

struct hc_frame_role {
    const struct hc_object *script; /* the innermost Python function so far, or NULL */
    enum hc_role role;
    bool is_chore;      /* it is in such as malloc, and has its caller's role */
    guint8 unnamed_run; /* how many frames with no symbol end here */
};

/* `caller` is the role of the node's parent, and all zeros for an outermost frame. */
struct hc_frame_role hc_frame_role_of(const struct hc_node *node, struct hc_frame_role caller);

/* A new array of each node's role. */
struct hc_frame_role *hc_frame_roles(const struct hc_catalog *catalog);

/* Whether a sample at this frame is native time of its `script`, and not interpreting. */
static inline bool hc_role_is_native(const struct hc_node *node, struct hc_frame_role role)
{
    return node->in_builtin || (role.role != HC_ROLE_SCRIPT && role.role != HC_ROLE_INTERPRETER);
}
