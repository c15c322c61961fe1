/* messages.h - what the library has to tell a person. */
#pragma once

/* Writes one line to stderr, past the host's stdio. Keeps errno, and raises no signal. */
__attribute__((format(printf, 1, 2))) void hc_say(const char *format, ...);
