/* own_frames.h - finds where a program's own code calls the libraries that it waits in. */
#pragma once

#include "model/profile/profile.h"

/*
 * A new array that gives each wait's node the innermost frame of its stack that is the program's
 * own: a Python function outside the installed packages, or else a function that is neither the
 * system's nor a language runtime's. A stack that has none gets the nearest thing to one.
 */
const struct hc_node **hc_own_frames(const struct hc_profile *profile);

/* Moves each wait's sample to that frame, as if the function had waited with no help. */
void hc_give_waits_to_own_frames(struct hc_profile *profile);
