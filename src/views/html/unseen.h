/* unseen.h - finds places on a page for the CPU time that no sample saw. */
#pragma once

#include "model/profile/programs.h"
#include "views/html/axis.h"
#include "views/html/frames.h"

/* A new array of the seconds in each slice, by when the kernel's count ran ahead of the samples. */
json_t *hc_unseen_by_slice(const struct hc_profile *profile, const struct hc_axis *axis,
                           double unseen);

/* A new array of pairs: a program's frame and its seconds. They add up to `unseen` at most. */
json_t *hc_unseen_by_program(const struct hc_spendings *programs, struct hc_frames *frames,
                             double unseen);
