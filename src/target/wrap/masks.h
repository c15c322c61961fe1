/* masks.h - keeps our signal unblocked, while the host reads back the mask that it set. */
#pragma once

#include "target/sampler/thread.h"

/*
 * A child of vfork() shares our notes with its parent and is not sampled, so it gets the mask that
 * the host believes in, once, and the kernel keeps it from then on.
 */
void hc_make_mask_real_in_child(struct hc_thread_state *thread);
