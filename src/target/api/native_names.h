/*
 * native_names.h - names one native function from inside the process.
 *
 * It reads symbol tables alone, straight from the mapped file: elfutils would bring four more
 * libraries into every host for the sake of this one call.
 */
#pragma once

#include "base/frame.h"

#include <stddef.h>

/* `function` gives the range of its unwind data or its symbol. Returns as hotcharge_code_name()
 * does. */
int hc_native_name(const struct hc_frame *function, char *buffer, size_t size);
