/* messages.h - what the library has to tell a person. */
#pragma once

/* Gives one line to the host's logger, or to stderr past its stdio. Keeps errno, and raises no
 * signal. */
__attribute__((format(printf, 1, 2))) void hc_say(const char *format, ...);

/* For the end of the process, when the host's logger may be gone. Async-signal-safe. */
void hc_forget_logger(void);
