/* obstacles.h - tells from a program's file that LD_PRELOAD will not reach it. */
#pragma once

/* Returns the program's name and why it will not load the library, to be freed; or NULL. */
char *hc_why_not_preloadable(const char *program);
