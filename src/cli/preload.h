/* preload.h - getting the library into a command, and knowing when that cannot be done. */
#pragma once

#include <stdbool.h>

/* Sets this process's environment so that what it execs loads the library. Says why if it fails. */
bool hc_preload_library(void);

/* Returns the program's name and why it will not load the library, to be freed; or NULL. */
char *hc_why_not_preloadable(const char *program);
