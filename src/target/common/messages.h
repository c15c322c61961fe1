/* messages.h - what the library has to tell a person. */
#pragma once

#include "hotcharge.h"

void hc_set_logger(hotcharge_logger_fn function, void *argument);

/* One line for the host's logger, or for stderr past its stdio. Keeps errno; raises no signal. */
__attribute__((format(printf, 1, 2))) void hc_say(const char *format, ...);

/* For the end of the process, when the host's logger may be gone. Async-signal-safe. */
void hc_forget_logger(void);
