/* logs.h - writes a known profile to the file "log", for the export command to read. */
#pragma once

#include "profile/log_writer.h"
#include "support/known.h"
#include "support/support.h"

#define EXPORT "\"$HOTCHARGE\" export "

/* Appends what is new in the writer's profile, timed at the end of its run so far. */
void append_to_log(struct hc_log_writer *writer, enum hc_flush what);

/* Adds samples of main calling a function whose name known_samples() would split. */
void add_callee_of_main(struct hc_profile *profile, const char *name, struct hc_weight weight);
