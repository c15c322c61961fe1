/*
 * attachment.h - a run of a process that was started without us.
 *
 * Its channel has no other user, but lets `top` and `ctl` steer: the collector has a panel there
 * under its own pid, and obeys the orders that the library otherwise would.
 */
#pragma once

#include "collector/sources/perf_source.h"
#include "collector/sources/recorder.h"

/* Returns NULL after saying why. */
struct hc_perf_source *hc_attachment_begin(struct hc_channel *channel, struct hc_symbols *symbols,
                                           pid_t pid, const double settings[HC_NUMERIC_SETTINGS]);

void hc_attachment_obey(struct hc_control *control, struct hc_recorder *recorder, uint64_t time_ns);
