/* failure.h - how a command says what went wrong, and exits. */
#pragma once

#include <stdlib.h>

enum { HC_EXIT_USAGE = 2 };

/* Prints "hotcharge: " and one line on stderr, made harmless to a terminal. */
__attribute__((format(printf, 1, 2))) void hc_complain(const char *format, ...);

/* Complains, points to the help of `command` (NULL for the program's), and exits 2. */
__attribute__((format(printf, 2, 3))) _Noreturn void hc_usage_error(const char *command,
                                                                    const char *format, ...);

/* If stdout cannot be written, says why and exits. Call it while errno is still the write's. */
void hc_flush_or_exit(int status);

/* Exits with `status`, or with 1 and a message if stdout could not be written. */
_Noreturn void hc_exit(int status);
