/* kinds.h - says in plain terms what a sleeping thread waits for. */
#pragma once

#include "collector/waits/thread_files.h"
#include "model/profile/waits.h"

enum hc_wait_kind hc_kind_of_call(const struct hc_thread_files *files,
                                  const struct hc_blocked_call *call);

/* All that can be told from the state alone. */
enum hc_wait_kind hc_kind_of_state(char state);
