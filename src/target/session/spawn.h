/* spawn.h - starts the collector under a bare preload, where the host cannot see it as a child. */
#pragma once

#include "common/channel_handle.h"

/* Returns true once the collector is serving the channel. Otherwise it has said why not. */
bool hc_spawn_collector(const char *library, struct hc_channel_handle *channel);
