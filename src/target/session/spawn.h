/* spawn.h - starts the hotcharge program, where the host cannot see it as a child. */
#pragma once

#include "common/channel_handle.h"

/* Returns true once the collector is serving the channel. Otherwise it has said why not. */
bool hc_spawn_collector(const char *library, struct hc_channel_handle *channel);

/* Has the program read the descriptor `log`, and write its warm list to `output`. Says nothing. */
bool hc_spawn_distiller(int log, int output, pid_t *pid);
