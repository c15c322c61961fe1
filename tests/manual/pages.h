/* pages.h - reads the manual. */
#pragma once

#include "support/support.h"

/* The text of a file in the source tree. It lives until the test ends. */
const char *page(const char *path);

/* The first group of each match, of which there must be one. ^ and $ match at every line. */
GStrv matches(const char *pattern, const char *text);

/* The same for the first match alone. */
__attribute__((format(printf, 2, 3))) char *first_match(const char *text, const char *format, ...);
