/* tree.h - the call tree from the top, by function. A call to itself folds into its caller. */
#pragma once

#include "model/profile/profile.h"

#include <stdio.h>

/* Both leave out the calls whose total is under `least_share` of the run. */
void hc_tree_print(const struct hc_profile *profile, double least_share, FILE *stream);
void hc_tree_print_json(const struct hc_profile *profile, double least_share, FILE *stream);
