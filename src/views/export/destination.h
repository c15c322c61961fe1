/*
 * destination.h - a file that is written whole or not at all. A program has one at a time.
 *
 * A regular file is drafted beside its place and then renamed. A pipe or device is just written.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* In either case, as in "OUT.HTML". */
bool hc_destination_has_suffix(const char *path, const char *suffix);

/* Gives NULL, with errno set, on failure. */
FILE *hc_destination_open(const char *path);

/* Closes the stream and puts the file in place. If any write failed, gives false and sets errno. */
bool hc_destination_close(FILE *stream);
