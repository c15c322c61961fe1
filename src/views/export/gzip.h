/* gzip.h - compresses what is written to a stream. */
#pragma once

#include <stdio.h>

/*
 * A new stream that writes to `stream`, whose error flag takes any failure. Closing the new one
 * ends the gzip, and leaves `stream` open.
 */
FILE *hc_gzip_open(FILE *stream);
