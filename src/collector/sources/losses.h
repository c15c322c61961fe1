/* losses.h - tells windows what the library has counted as finding no room. */
#pragma once

#include "channel/channel.h"
#include "model/profile/window.h"

/* The channel's counts, as far as windows have been told. Begins all zero. */
struct hc_losses_told {
    uint64_t lost_samples[HC_LOSSES];
    uint64_t refused[HC_RECORD_TYPES];
};

/* Adds what is new to `window`. A count above `most` has been scribbled on, and is passed over. */
void hc_tell_losses(struct hc_losses_told *told, const struct hc_channel *channel, uint64_t most,
                    struct hc_window *window);
