/* logs.h - what the export command's tests share. */
#pragma once

#include "support/known.h"
#include "support/support.h"

#define EXPORT "\"$HOTCHARGE\" export "

/* Adds samples of main calling a function whose name known_samples() would split. */
void add_callee_of_main(struct hc_profile *profile, const char *name, struct hc_weight weight);
