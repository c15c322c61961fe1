/* validate.h - decides whether bytes from the ring, which a target can scribble on, are a record.
 */
#pragma once

#include "channel/records.h"

/* If so, every field is in range and every string ends inside it. `record` is aligned to 8 bytes.
 */
bool hc_record_is_sound(const void *record, size_t size);

/* Whether a process could have used this much CPU time. */
bool hc_usage_is_sound(const struct hc_cpu_usage *usage);
