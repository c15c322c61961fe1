/* warm_format.h - what the writer of warm lists and their readers share. See docs/warm-start.md. */
#pragma once

#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#define HC_WARM_MARK "# hotcharge warm list"
#define HC_WARM_HEADING HC_WARM_MARK ": name, file, line and ms saved, with tabs between\n"

/* A log, packed or not, has a zero among its first bytes; a list is text, and has none. */
static inline bool hc_warm_file_is_binary(int file)
{
    char start[256];
    ssize_t size = pread(file, start, sizeof start, 0);

    return size > 0 && memchr(start, '\0', size);
}
