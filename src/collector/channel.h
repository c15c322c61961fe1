/* channel.h - the channel, for files that also see the profile, where hc_loss names a struct. */
#pragma once

#define hc_loss hc_loss_cause
#include "channel/channel.h"
#undef hc_loss
