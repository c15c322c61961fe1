/* collector.h - serves one process tree: profiles it, writes its log, and prints its report. */
#pragma once

#include "collector/collection.h"

/*
 * Takes over the process, whose signals are all blocked, until the run is over or SIGTERM comes.
 * Closes the outputs and the channel, and returns an exit status.
 */
int hc_collect(struct hc_collection *job);
