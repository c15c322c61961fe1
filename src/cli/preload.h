/* preload.h - gets the library into a command. */
#pragma once

#include <stdbool.h>

/* Sets this process's environment so that what it execs loads the library. Says why if it fails. */
bool hc_preload_library(void);
