/* validate.h - checks the bytes from the ring, which a target can scribble on. */
#pragma once

#include "channel/records.h"

/* Whether every field is in range and every string ends inside it. `record` is 8-byte aligned. */
bool hc_record_is_sound(const void *record, size_t size);
