/*
 * system_calls.h - recognises the helpers through which glibc 2.41 and later enter the kernel.
 *
 * They serve every call that a thread can be cancelled in, so their time says nothing of its cause.
 */
#pragma once

#include <stddef.h>

/* __syscall_cancel, __internal_syscall_cancel and __syscall_cancel_arch. */
enum { HC_MOST_SYSTEM_CALL_HELPERS = 3 };

/* The name of the function `index` frames out, or NULL past the innermost frame's module. */
typedef const char *hc_name_of_frame(size_t index, const void *context);

/* How many innermost frames are such helpers, under a call that can take their time. */
size_t hc_system_call_helpers(hc_name_of_frame *name_of, const void *context);
