/* inlining.h - makes inlined functions frames of their own. */
#pragma once

#include "model/profile/profile.h"

/*
 * Moves each sample to a stack with a frame for every inlined call. Such a frame's site is its own
 * file and line, with no chain. The nodes that the samples leave stay, with no samples.
 * Charges go, since the ledger knows only whole functions. Fails if that would take too many
 * frames.
 */
bool hc_inlining_expand(struct hc_profile *profile, GError **error);
